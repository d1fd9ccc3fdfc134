"""Reading a shell script as its simple commands. Nothing is expanded, and no script is refused."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"]?(\w+)")
_TOKEN = re.compile(
    r"""(?P<skipped>\#.*|\\\n|(?:\d|&)?[<>]+&?[ ]*[^\s|&;()]*)
    |(?P<operator>&&|\|\||\|&|[|&;()\n])
    |(?P<word>(?>(?:[^\s|&;()<>'"\\]|\\.|'[^']*+'|"(?>(?:[^"\\]|\\[\s\S])*)")+))""",
    re.VERBOSE,
)
_QUOTING = re.compile(r"['\"\\]")


class SimpleCommand(NamedTuple):
    words: list[str]
    """Without their quotes, and without redirections."""
    operator: str
    """What follows it, such as `&&`. Empty at the end of the script."""


def simple_commands(script: str) -> Iterator[SimpleCommand]:
    words: list[str] = []
    for token in _TOKEN.finditer(_without_here_documents(script)):
        if word := token["word"]:
            words.append("".join(shlex.split(word)) if _QUOTING.search(word) else word)
        elif words and token["operator"] and token["operator"] != ")":
            yield SimpleCommand(words, token["operator"])
            words = []
    if words:
        yield SimpleCommand(words, "")


def is_one_command(script: str) -> bool:
    """Whether it is words alone, so that a word added at its end is one more argument."""
    return all(token["word"] for token in _TOKEN.finditer(script.strip()))


def _without_here_documents(script: str) -> str:
    kept, end = [], None
    for line in script.split("\n"):
        if end is None:
            kept.append(line)
            end = opened[1] if (opened := _HERE_DOCUMENT.search(line)) else None
        elif line.strip() == end:
            end = None
    return "\n".join(kept)
