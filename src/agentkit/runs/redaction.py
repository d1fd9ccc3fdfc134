"""What may leave the machine. Each kind of run applies this in its own `redacted`."""

import re
from typing import NamedTuple


class Disclosure(NamedTuple):
    names: bool = True
    """Repository, branch, file and module names."""
    content: bool = False
    """Arguments, results, and messages that quote the source."""
    hidden: re.Pattern[str] | None = None
    """Finds the name of a private repository."""

    def quoted(self, text: str | None) -> str | None:
        """Content as it may leave, or None. It is full of names, so it needs both permissions."""
        return scrub(text) if text and self.content and self.names else None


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
# A name with spaces in it. It does not run on from a file's name, or into an option.
_SPACED = r"[\w@+~-][\w.@+~'-]*(?:(?<!\.agda)(?<!\.md)\\{0,2} [\w(&][\w.@+~'(),-]*){0,5}"
_HOME_FOLDERS = re.compile(
    rf"{_PATH_START}(?:(?:/var|/mnt/\w)?/(?:home|Users)|/root)/(?:\.?{_SPACED}/)+"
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
    rf"(?i:(?:secret|token|password)_[a-z_]{{1,40}}) ?[=:] ?\\?[\"']?{_RANDOM}",
    rf"(?<![\w-])--[\w-]{{0,20}}(?:token|secret|password|api-?key)[ =]\\?[\"']?{_RANDOM}",
    r"(?i:Authorization)\\?[\"']?: ?\\?[\"']?(?i:Basic|token) [A-Za-z0-9+/]{8,}=*",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w\s+/=:,\\]*-----END [A-Z ]{0,20}KEY-----)?",
)
_CREDENTIAL = re.compile("|".join(_CREDENTIAL_SHAPES))
# Whatever follows one of these is taken out of a run, however it looks. A report may discuss them.
_SECRET_WORD = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private)[_-]?key)"
)
_SECRET_PLACES = (
    rf"\b(?=[A-Z0-9_]{{1,80}}=)\w{{0,40}}(?:(?i:{_SECRET_WORD})\w{{0,40}}|_KEY|_PASS|_PWD|_AUTH)=",
    rf"(?<![\w-])--[\w-]{{0,20}}{_SECRET_WORD}(?:[_-]key)?(?:=| +)",
    r"(?:\bcurl\b[^\n|;]{0,300}? -[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])(?=\S{1,200}:)",
    r"(?i:Authorization)\\?[\"']?: ?\\?[\"']?(?:(?i:Basic|Bearer|token|Digest) )",
    rf"(?i:\b(?:x-[\w-]{{0,20}}|\w{{1,30}}_){_SECRET_WORD}(?:=|: ?))",
    rf"(?i:[?&]\w{{0,20}}{_SECRET_WORD}=)",
    rf"(?i:[\"'][\w-]{{0,30}}{_SECRET_WORD}\\?[\"']: ?)(?=\\?[\"'])",
)
_SECRET_VALUE = re.compile(
    rf"(?P<place>{'|'.join(_SECRET_PLACES)})"
    r"""(?:(?P<quote>\\?["'])(?![$<,}])[^"'\n]{1,500}?(?=\\?["'])|(?![$<-]|FILL\b)[^\s"'\\&;]+)"""
)


def scrub(text: str) -> str:
    """The text without credentials, and with each absolute path cut to its last name."""
    text = _SECRET_VALUE.sub(r"\g<place>\g<quote>[redacted]", text)
    text = _HOME_FOLDERS.sub("…/", _CREDENTIAL.sub("[redacted]", text))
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
