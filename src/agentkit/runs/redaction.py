"""What may leave the machine. Each kind of run applies this in its own `redacted`."""

import re
from typing import NamedTuple


class Disclosure(NamedTuple):
    names: bool = True
    """Repository, branch, file and module names."""
    content: bool = False
    """Arguments, results, and messages that quote the source."""


class Leak(NamedTuple):
    kind: str
    """`home-path` or `credential`."""
    line: int


_HOME_PATH = re.compile(r"(?<![\w.~-])(?:/home/[\w.-]+|/Users/[\w.-]+|/root(?=/))")
_ABSOLUTE_PATH = re.compile(r"(?<![\w.~/:-])/(?:[\w.@+-]+/)+")
_CREDENTIAL = re.compile(
    r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|sk-[\w-]{20,}|AKIA[0-9A-Z]{16})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----"
)


def scrub(text: str) -> str:
    """The text without credentials, and with each absolute path cut to its last name."""
    return _HOME_PATH.sub("~", _ABSOLUTE_PATH.sub("…/", _CREDENTIAL.sub("[redacted]", text)))


def find_leaks(text: str) -> list[Leak]:
    return [
        Leak(kind, number)
        for number, line in enumerate(text.split("\n"), 1)
        for kind, pattern in (("home-path", _HOME_PATH), ("credential", _CREDENTIAL))
        if pattern.search(line)
    ]
