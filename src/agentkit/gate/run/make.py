"""What make says of its own work, and what its flags mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, dropwhile, pairwise
from pathlib import PurePath
from typing import NamedTuple

from agentkit.shell import is_one_command, simple_commands

MAX_KEPT = 100

_OWN_LINE = re.compile(r"g?make(?P<level>\[\d+\])?: (?P<rest>.*)")
_FAILURE = re.compile(
    r"(?:\*\*\* )?\[(?:[^\]]{1,500}?:\d+: )?(?P<target>[^\]]{1,500})\] "
    r"(?:Error (?P<code>\d{1,3})|(?P<signal>[A-Z][a-z ]+?))(?P<ignored> \(ignored\))?$"
)
_IDLE = re.compile(r"[`'](.+)' is up to date\.|Nothing to be done for [`'](.+)'\.")
_CLOCK_SKEW = re.compile(r"Clock skew detected|has modification time .* in the future")
_SWITCHES = re.compile(r"-?[BbdeikLnpqrRsStw]+")
_LONG_SWITCHES = {
    "--dry-run": "n",
    "--just-print": "n",
    "--recon": "n",
    "--touch": "t",
    "--question": "q",
    "--ignore-errors": "i",
}
_TAKES_A_VALUE = ("-C", "-f", "-I", "-o", "-W", "--directory", "--file")


class MakeFailure(NamedTuple):
    target: str
    code: int | None = None
    ignored: bool = False
    by_signal: bool = False


@dataclass
class MakeOutput:
    failures: list[MakeFailure] = field(default_factory=list)
    """The innermost first."""
    idle: set[str] = field(default_factory=set)
    """The targets for which make had nothing to do."""
    saw_clock_skew: bool = False
    """Whether it found a file dated in the future, after which it rebuilds too little."""

    def read(self, line: str) -> bool:
        """Take note of the line, and say whether it was make's own."""
        if not (own := _OWN_LINE.match(line)):
            return False
        if (idle := _IDLE.match(own["rest"])) and len(self.idle) < MAX_KEPT:
            self.idle.add(idle[1] or idle[2])
        self.saw_clock_skew |= bool(_CLOCK_SKEW.search(own["rest"]))
        failure = _failure(own["rest"])
        # Many ignored errors must not crowd out a real one.
        if failure and len(self.failures) < MAX_KEPT * (1 if failure.ignored else 2):
            self.failures.append(failure)
        return True

    @property
    def innermost_code(self) -> int | None:
        ranked = sorted(self.failures, key=lambda failure: failure.ignored)
        return ranked[0].code if ranked else None


class MakeCall(NamedTuple):
    switches: frozenset[str]
    """One-letter flags, from the command and from the environment."""
    goals: frozenset[str]
    is_alone: bool
    """Whether the command is one call of make and nothing else."""


def make_call(command: str, environment: Mapping[str, str]) -> MakeCall | None:
    """How the command calls make, if it names it."""
    commands = [each.words for each in simple_commands(command)]
    calls = [list(dropwhile(lambda word: not _is_make(word), words)) for words in commands]
    if not any(calls):
        return None
    switches, goals = set(inherited_switches(environment)), set()
    for word in chain.from_iterable(commands):
        if word.startswith("MAKEFLAGS="):
            switches |= inherited_switches({"MAKEFLAGS": word.partition("=")[2]})
    for before, word in chain.from_iterable(map(pairwise, calls)):
        if word.startswith("-"):
            switches |= _letters(word)
        elif not ("=" in word or word.isdigit() or _is_make(word) or before in _TAKES_A_VALUE):
            goals.add(word)
    is_alone = _is_make(commands[0][0]) and is_one_command(command)
    return MakeCall(frozenset(switches), frozenset(goals), is_alone)


def inherited_switches(environment: Mapping[str, str]) -> frozenset[str]:
    texts = (environment.get(name, "") for name in ("MAKEFLAGS", "GNUMAKEFLAGS"))
    words = (word for text in texts for word in text.partition(" -- ")[0].split())
    return frozenset().union(*map(_letters, words))


def _letters(word: str) -> set[str]:
    return set(word.lstrip("-") if _SWITCHES.fullmatch(word) else _LONG_SWITCHES.get(word, ""))


def _is_make(word: str) -> bool:
    return PurePath(word).name in ("make", "gmake")


def _failure(text: str) -> MakeFailure | None:
    if found := _FAILURE.match(text):
        code = int(found["code"]) if found["code"] else None
        return MakeFailure(found["target"], code, bool(found["ignored"]), bool(found["signal"]))
    if text.startswith("*** ") and text.endswith("Stop."):
        unknown = re.search(r"No rule to make target [`']([^']+)'", text)
        return MakeFailure(unknown[1] if unknown else "")
    return None
