"""Running an agent hook. Whatever goes wrong, the agent goes on."""

import json
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from agentkit.errors import AgentkitError
from agentkit.hooks.event import Answer, Event, read_event, tell_user
from agentkit.terminal import printable, warn

if TYPE_CHECKING:
    from agentkit.project.project import Project


def run_agent_hook(name: str) -> int:
    """Always 0: clients take exit code 2 as a block, and some would then loop without end."""
    with suppress(OSError):  # The client may have stopped reading.
        try:
            answer = _answer(name)
        except Exception as error:
            answer = _skipped(name, error)
        if answer:
            print(json.dumps(answer), flush=True)
    return 0


def _answer(name: str) -> Answer | None:
    event = read_event(sys.stdin.buffer)
    # Imported here, so that a broken installation is one more failure that lets the agent go on.
    from agentkit.hooks.session_start import start_session
    from agentkit.hooks.stop import judge_stop
    from agentkit.runs.store import Store

    for project in _projects(event, is_stop=name == "stop"):
        store = Store(project.checkout)
        # Hooks run outside the sandbox that keeps an agent's commands from the common store.
        store.move_sandbox_runs()
        judge = judge_stop if name == "stop" else start_session
        if project.settings.hooks.enabled and (answer := judge(project, store, event)):
            return answer
    return None


def _projects(event: Event, is_stop: bool) -> list["Project"]:
    """The one that holds the session's folder. At a stop, also the one in which it started."""
    from agentkit.project.project import open_project
    from agentkit.runs.sessions import repository_of

    if not (is_stop and (origin := repository_of(event.session))):
        return [open_project(event.folder)]
    if event.folder == origin or not event.folder.is_dir():
        return [open_project(origin)]
    first, last = open_project(origin), open_project(event.folder)
    if first.checkout.common_dir == last.checkout.common_dir:
        return [last]
    return [first, last] if last.settings_path.exists() else [first]


def _skipped(name: str, error: Exception) -> Answer:
    if isinstance(error, AgentkitError):
        reason = f"{error.cause}. {error.remedy}"
    else:
        reason = f"{type(error).__name__}: {error}"
    message = printable(f"agentkit: the {name} hook was skipped: {reason}")
    warn(message)
    return tell_user(message)
