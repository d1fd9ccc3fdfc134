"""Running an agent hook. Whatever goes wrong, the agent goes on."""

import json
import sys
from contextlib import suppress

from agentkit.errors import AgentkitError
from agentkit.hooks.event import Answer, read_event, tell_user
from agentkit.terminal import printable, warn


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
    from agentkit.project.project import open_project
    from agentkit.runs.store import Store

    project = open_project(event.folder)
    store = Store(project.checkout)
    # Hooks run outside the sandbox that keeps an agent's commands from the common store.
    store.move_sandbox_runs()
    if not project.settings.hooks.enabled:
        return None
    return (judge_stop if name == "stop" else start_session)(project, store, event)


def _skipped(name: str, error: Exception) -> Answer:
    if isinstance(error, AgentkitError):
        reason = f"{error.cause}. {error.remedy}"
    else:
        reason = f"{type(error).__name__}: {error}"
    message = printable(f"agentkit: the {name} hook was skipped: {reason}")
    warn(message)
    return tell_user(message)
