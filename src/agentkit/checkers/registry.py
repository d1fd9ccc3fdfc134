"""Every checker, by the name that profiles use. A new one is a package and a line below."""

from agentkit.checkers import agda, lean, narya, rocq
from agentkit.checkers.checker import Checker

CHECKERS: dict[str, Checker] = {
    "agda": agda.CHECKER,
    "lean": lean.CHECKER,
    "rocq": rocq.CHECKER,
    "narya": narya.CHECKER,
}
DEFAULT_CHECKER = "agda"
"""The one that the built-in server takes where nothing names another."""


def checker_names() -> tuple[str, ...]:
    return tuple(CHECKERS)


def has_driver(name: str | None) -> bool:
    """Whether it has the built-in server, an index and reviews. Asking this loads no driver."""
    return any(each == name and checker.language for each, checker in CHECKERS.items())


def checked_endings() -> tuple[str, ...]:
    """The name endings of the files that some checker reads."""
    return tuple(end for each in CHECKERS.values() for end in each.suffixes + each.project_files)


def checking_programs() -> dict[str, tuple[str, ...]]:
    """Each program that checks proofs, with the subcommands that do. With none, any call does."""
    found: dict[str, tuple[str, ...]] = {}
    for checker in CHECKERS.values():
        found |= {**dict.fromkeys(checker.programs, ()), **checker.commands}
    return found
