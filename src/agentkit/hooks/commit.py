"""The commit hook: no commit without a green gate."""

from agentkit.errors import AgentkitError
from agentkit.gate.console import console_control
from agentkit.gate.judging import Request, judge
from agentkit.gate.summary import MAX_LINES, summarise
from agentkit.gate.verdicts import exit_status
from agentkit.project.project import open_project
from agentkit.runs.store import Store
from agentkit.terminal import warn

COULD_NOT_RUN = 125


def gate_commit() -> int:
    """`agentkit gate --staged`, printed to stderr."""
    try:
        project = open_project()
        Store(project.checkout).adopt_strays()
        with console_control() as control:
            receipt, reused = judge(project, Request(staged=True), control)
        lines, status = summarise(receipt, reused), exit_status(receipt)
    except AgentkitError as error:
        lines, status = [f"agentkit: {error.cause}", f"  {error.remedy}"], COULD_NOT_RUN
    if status:
        # git and the hook managers all exit 1, so this line is where the real code shows.
        blocked = f"agentkit blocked the commit, with exit code {status}."
        lines = [*lines[:-2][: MAX_LINES - 3], *lines[-2:], blocked]
    warn("\n".join(lines))
    return status
