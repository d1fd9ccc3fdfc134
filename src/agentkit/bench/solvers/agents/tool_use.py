"""An agent's use of tools, read from its client's log as `runs import` would read it."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from agentkit.calls.collecting import collect_recorded
from agentkit.calls.formats import read_log
from agentkit.calls.formats.log_file import LogFile
from agentkit.calls.formats.unpacking import UnreadableLogError
from agentkit.calls.session_log import Use
from agentkit.project.project import Project
from agentkit.runs.benchmark import Step
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.store import Store


def uses_in(log: bytes) -> list[Use] | None:
    """None if it is no log that can be read."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "log.jsonl")).write_bytes(log)
        try:
            return [use for session in read_log(LogFile(path)) for use in session.uses()]
        except UnreadableLogError:
            return None


def has_run(use: Use) -> bool:
    return isinstance(use, Call) or not use.stopped


def served_tools(project: Project) -> set[str]:
    """Those that the server listed to a client, by its own record."""
    store = Store(project.checkout)
    collect_recorded(store)
    return {tool for run in store.runs(CallsRun) for tool in run.tools_offered}


def as_steps(uses: Sequence[Use], began: datetime) -> tuple[Step, ...]:
    return tuple(_step(use, began) for use in uses)


def _step(use: Use, began: datetime) -> Step:
    at = round(max((use.started - began).total_seconds(), 0), 3) if use.started else None
    outcome: str
    if isinstance(use, Call):
        outcome, detail, result = use.outcome, use.arguments, use.result
    else:
        outcome, detail, result = use.stopped or "ran", use.command, None
        if use.exit_code is not None and not use.masked:
            outcome = "rejected" if use.exit_code else "ok"
    return Step(
        at=at, seconds=use.seconds, action=use.tool, outcome=outcome, detail=detail, result=result
    )
