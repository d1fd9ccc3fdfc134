"""Every checker, by the name that profiles use. A new one is a package and a line below."""

from agentkit.checkers import agda, lean, narya, rocq
from agentkit.checkers.checker import Checker

CHECKERS: dict[str, Checker] = {
    "agda": agda.CHECKER,
    "lean": lean.CHECKER,
    "rocq": rocq.CHECKER,
    "narya": narya.CHECKER,
}


def checker_names() -> tuple[str, ...]:
    return tuple(CHECKERS)


def checking_programs() -> dict[str, tuple[str, ...]]:
    """Each program that checks proofs, with the subcommands that do. With none, any call does."""
    found: dict[str, tuple[str, ...]] = {}
    for checker in CHECKERS.values():
        found |= {**dict.fromkeys(checker.programs, ()), **checker.commands}
    return found
