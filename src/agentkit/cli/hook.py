"""`agentkit hook NAME`: what installed hooks run."""

from collections.abc import Sequence

from agentkit.terminal import warn

# Not the usual 2 for bad usage, which an agent client takes as a block.
UNKNOWN_HOOK = 1


def run_hook(arguments: Sequence[str]) -> int:
    match arguments:
        case ["commit"]:
            from agentkit.hooks.commit import gate_commit

            return gate_commit()
        case ["reports", *names]:
            from agentkit.hooks.reports import check_committed_reports

            return check_committed_reports(names)
        case ["session-start" | "stop" as name]:
            from agentkit.hooks.agent import run_agent_hook

            return run_agent_hook(name)
    warn(
        f"agentkit: there is no hook `{' '.join(arguments)}`\n"
        "  The hooks are commit, reports, session-start and stop. `agentkit init` registers them."
    )
    return UNKNOWN_HOOK
