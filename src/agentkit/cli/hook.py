"""`agentkit hook NAME`: what installed hooks run."""

from collections.abc import Sequence

from agentkit.errors import AgentkitError


def run_hook(arguments: Sequence[str]) -> int:
    match arguments:
        case ["commit"]:
            from agentkit.hooks.commit import gate_commit

            return gate_commit()
    raise AgentkitError(
        f"there is no hook `{' '.join(arguments)}`",
        "Run `agentkit init` to bring hooks up to date.",
    )
