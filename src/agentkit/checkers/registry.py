"""Every checker, by the name that profiles use. A new one is a package and a line below."""

from agentkit.checkers import agda, lean, rocq
from agentkit.checkers.checker import Checker

CHECKERS: dict[str, Checker] = {
    "agda": agda.CHECKER,
    "lean": lean.CHECKER,
    "rocq": rocq.CHECKER,
}

CHECKERS_WITHOUT_A_PACKAGE = ("narya",)
"""Their programs and MCP servers are recognised by name, but no gate can audit them."""


def checker_names() -> tuple[str, ...]:
    return (*CHECKERS, *CHECKERS_WITHOUT_A_PACKAGE)


def checking_programs() -> dict[str, tuple[str, ...]]:
    """Each program that checks proofs, with the subcommands that do. With none, any call does."""
    found: dict[str, tuple[str, ...]] = dict.fromkeys(CHECKERS_WITHOUT_A_PACKAGE, ())
    for checker in CHECKERS.values():
        found |= {**dict.fromkeys(checker.programs, ()), **checker.commands}
    return found
