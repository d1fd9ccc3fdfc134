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


# A path starts a word, or follows a one-letter option (`-i/usr/lib`) or `file://`.
_PATH_START = r"(?:(?<![\w.~/…)}>*-])|(?<=(?<![\w-])-[A-Za-z])|(?<=file://))"
_HOME_PATH = re.compile(
    rf"{_PATH_START}(?:(?:/var|/mnt/\w)?/(?:home|Users)/\w[\w.-]*|/root(?=/))"
    r"|\b[A-Z]:\\+Users\\+\w[\w.-]*"
)
_ABSOLUTE_FOLDERS = re.compile(rf"{_PATH_START}(?!/dev/)/(?:[\w.@+~-]+/)+")

_RANDOM = r"(?=[\w/+-]{0,64}\d)(?=[\w/+-]{0,64}[A-Za-z])[\w/+-]{20,}"
_CREDENTIAL_SHAPES = (
    r"\b(?:gh[pousr]_|github_pat_|hf_|npm_)\w{30,}",
    rf"\b(?:sk-|glpat-|xox[abprs]-|AIza|pypi-){_RANDOM}",
    r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",
    r"(?<=://)[^\s/:@]{1,100}:(?![$<{])[^\s/@]{3,200}(?=@)",
    rf"\bBearer {_RANDOM}",
    rf"(?i:token|secret|password|api_?key)[\"']? ?[=:] ?[\"']?{_RANDOM}",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w\s+/=:,\\]*-----END [A-Z ]{0,20}KEY-----)?",
)
_CREDENTIAL = re.compile("|".join(_CREDENTIAL_SHAPES))


def scrub(text: str) -> str:
    """The text without credentials, and with each absolute path cut to its last name."""
    text = _CREDENTIAL.sub("[redacted]", text)
    # A home folder on its own has no last name to keep but its owner's.
    text = _HOME_PATH.sub(lambda home: "/~" if text.startswith("/", home.end()) else "~", text)
    return _ABSOLUTE_FOLDERS.sub("…/", text)


def find_leaks(text: str) -> list[Leak]:
    """At most one of each kind for a line, in order of line."""
    leaks = set()
    for kind, pattern in (("home-path", _HOME_PATH), ("credential", _CREDENTIAL)):
        line, counted_to = 1, 0
        for match in pattern.finditer(text):
            line += text.count("\n", counted_to, match.start())
            counted_to = match.start()
            leaks.add(Leak(kind, line))
    return sorted(leaks, key=lambda leak: (leak.line, leak.kind))
