"""Asking the checker for the axioms of what a gate built, inside the gate's launcher."""

import shlex
import threading
from collections.abc import Sequence

from agentkit.checkers.checker import Build, Question
from agentkit.checkers.hazards import PlacedHazard
from agentkit.gate.audit.coverage import CheckedFiles
from agentkit.gate.run.execute import Execution
from agentkit.process.budget import Budget, shared_memory_bytes
from agentkit.process.child import Child
from agentkit.process.errors import LimitReached
from agentkit.process.task import Task

ASKING_SECONDS = 3600
"""For a gate that has no timeout of its own."""


class _Unanswered(Exception):
    """The message is the end of the checker's output."""


def passed_build(execution: Execution, files: CheckedFiles) -> Build:
    passed = [each for each in execution.invocations if each.exit_code == 0]
    audited = sorted(filter(execution.job.roles.is_audited, files.checked))
    return Build(execution.job.root, passed, audited, files.loaded)


def listed_axioms(
    execution: Execution, files: CheckedFiles, cancel: threading.Event
) -> Sequence[PlacedHazard] | None:
    """None where the checker is not asked. It loads the whole build, so only `--strict` does."""
    gate = execution.job.gate
    if not (gate.strict and gate.checker and gate.checker.list_axioms):
        return None
    if execution.remote:
        message = "The checker is not asked for its axioms on a remote host. Run this gate there."
        return [PlacedHazard("axioms-unknown", message)]
    build, seconds = passed_build(execution, files), gate.timeout or ASKING_SECONDS
    budget = Budget(Task(cancelled=cancel), seconds, shared_memory_bytes(), "The checker")
    shell = execution.job.shell("exec sh", execution.environment)

    def ask(question: Question) -> str:
        with Child(shell, takes_input=True) as child:
            child.send(_script(question))
            output = "\n".join(child.lines(budget))
            if code := child.wait(budget):
                raise _Unanswered(" ".join(output.split())[-200:] or f"exit {code}")
        return output

    try:
        return gate.checker.list_axioms(build, ask)
    except (_Unanswered, LimitReached) as error:
        message = f"The checker could not list the axioms of what it built: {error}"
        return [PlacedHazard("axioms-unknown", message)]


def _script(question: Question) -> str:
    """It makes the question's file itself, since a launcher may lead to another file system."""
    name, text = question.file
    words = (f'"$folder"/{word}' if word == name else shlex.quote(word) for word in question.words)
    steps = [
        "folder=$(mktemp -d)",
        """trap 'rm -rf "$folder"' EXIT""",
        f'printf %s {shlex.quote(text)} >"$folder"/{name}',
        f"cd {shlex.quote(str(question.folder))}",
        " ".join(words),
    ]
    return f"{{ {' && '.join(steps)}; exit; }} </dev/null\n"
