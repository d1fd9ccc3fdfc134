"""The commit hook: no commit without a green gate."""

import os

from agentkit.errors import AgentkitError
from agentkit.gate.reuse.cache_read import read_reuse_cache
from agentkit.project.checkout import Checkout, find_checkout
from agentkit.terminal import counted, warn

COULD_NOT_RUN = 125


def gate_commit() -> int:
    """`agentkit gate --staged` with the gate for commits, printed to stderr."""
    try:
        checkout = find_checkout()
        _name_unstaged(checkout)
        if reused := read_reuse_cache(checkout):
            warn(reused)
            return 0
        status = _judge_staged()
    except AgentkitError as error:
        warn(f"agentkit: {error.cause}\n  {error.remedy}")
        status = COULD_NOT_RUN
    if status:
        # git and the hook managers all exit 1, so this line is where the real code shows.
        warn(f"agentkit blocked the commit, with exit code {status}.")
    return status


def _name_unstaged(checkout: Checkout) -> None:
    """pre-commit hides unstaged changes for a commit, but not for `run --all-files`."""
    if os.environ.get("PRE_COMMIT") and checkout.common_dir:
        from agentkit.project.trees import git_on_commit

        if names := git_on_commit(checkout)("diff", "--name-only", "-z").split("\0")[:-1]:
            warn(
                f"agentkit judges the staged tree, without the unstaged changes to "
                f"{counted(len(names), 'file')}, such as {names[0]}. `agentkit gate` judges those."
            )


def _judge_staged() -> int:
    # Imported here, since these take longer to load than reading the reuse cache takes in all.
    from agentkit.gate.console import console_control
    from agentkit.gate.exit_codes import exit_status
    from agentkit.gate.request import Request, judge
    from agentkit.gate.summary import summarise
    from agentkit.project.project import open_project
    from agentkit.runs.store import Store

    project = open_project()
    Store(project.checkout).move_sandbox_runs()
    with console_control() as control:
        receipt, reused = judge(project, Request(staged=True, for_commit=True), control)
    warn("\n".join(summarise(receipt, reused)))
    return exit_status(receipt)
