"""`prove`."""

from typing import Annotated

from msgspec import Meta

from agentkit.drivers.edits import unified_diff
from agentkit.process.task import Task, milliseconds_since
from agentkit.project.project import open_project
from agentkit.prove.options import DEFAULT_SECONDS, Options
from agentkit.runs.proof import Outcome
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import HoleAddress, said
from agentkit.server.tools.diagnostics import shorten
from agentkit.server.tools.tool import VERDICT, Tool


class Prove(HoleAddress, frozen=True, kw_only=True):
    seconds: Annotated[float, Meta(gt=0), said("For each hole")] = DEFAULT_SECONDS
    apply: Annotated[bool, said("Write the proofs")] = False


def prove(service: Service, task: Task, arguments: Prove) -> Answer:
    # Searching needs numpy, and a server should start quickly.
    from agentkit.prove import request

    driver, file = service.source(arguments.file_path)
    project = open_project(service.worktree(arguments.file_path))
    library = service.library(arguments.file_path)
    asked = request.Request(
        project=project,
        driver=driver,
        file=file,
        address=arguments.address,
        options=Options(seconds=arguments.seconds),
        apply=arguments.apply,
    )
    index = library.whole_index(task)
    waited = milliseconds_since(task.began)
    answer = request.prove(asked, index, lambda: library.whole_catalogue(index, task), task)
    run, edit = answer.run, answer.edit
    return {
        "id": run.id,
        "solved": run.solved,
        "goals": list(map(_described, run.goals)),
        "applied": run.applied,
        **({"patch": unified_diff(edit, project.root)} if edit and not run.applied else {}),
        **({"notes": [each.message for each in run.findings]} if run.findings else {}),
        "indexMs": waited,
        "elapsedMs": milliseconds_since(task.began),
    }


def _described(goal: Outcome) -> Answer:
    details = {
        "imports": goal.imports,
        "meaningOpen": goal.meaning_open,
        "restates": goal.restates,
        "reason": goal.reason and shorten(goal.reason),
        "partial": goal.partial,
        "remaining": list(map(shorten, goal.remaining)),
        "lemmas": list(map(shorten, goal.lemmas)),
    }
    always = {"name": goal.name, "line": goal.line, "status": goal.status, "proof": goal.proof}
    return always | {key: value for key, value in details.items() if value}


TOOLS = {
    "prove": Tool(
        Prove,
        prove,
        f"{VERDICT} Searches for a whole proof of a hole, or of all: splits, induction, rewriting, "
        "lemmas. `solved` has passed batch Agda. Else gives a `partial` proof and `lemmas`.",
        read_only=False,
        rewrites=True,
    ),
}
