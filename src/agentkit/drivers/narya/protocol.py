"""Narya's ProofGeneral mode: a command ends at a form feed, and its answer comes in sections."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agentkit.checkers.narya.diagnostics import HOLE, INTERRUPTED, Message, parse_messages
from agentkit.drivers.narya.places import characters_in

OPTION = "-proofgeneral"
PROMPT = "\f[narya]\f"

_SECTION = re.compile(r"\f\[(\w+)\]\f\n")
_GOAL = re.compile(
    r"^hole \?(\d+):\n(.*?)^-{20,}\n(.*?)(?=^hole \?\d+:$|\Z)", re.DOTALL | re.MULTILINE
)
_ENTRY = re.compile(r"^\S.*(?:\n .*)*", re.MULTILINE)
_OPEN_HOLES_REMARK = "W3000"


class HoleGoal(NamedTuple):
    number: int
    """Narya's own. It never gives one out twice, even after an `undo`."""
    context: tuple[str, ...]
    type: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    ok: bool
    messages: tuple[Message, ...] = ()
    goals: tuple[HoleGoal, ...] = ()
    instant: int | None = None
    """How many commands `undo` could now take back. Known only if `ok`."""
    holes: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    """Those that the command made, by number, each with its start and end in the command."""
    reformatted: str = ""

    @property
    def errors(self) -> list[Message]:
        return [each for each in self.messages if each.is_error]

    @property
    def output(self) -> str:
        return "\n\n".join(each.text for each in self.messages if each.severity == "output")

    @property
    def is_interrupted(self) -> bool:
        return any(each.text == INTERRUPTED for each in self.errors)

    @property
    def fault(self) -> str | None:
        """Narya's internal error, if it had one."""
        bugs = (each.text for each in self.messages if each.severity == "bug")
        return next((f"Narya met a fault of its own: {text}" for text in bugs), None)


def framed(command: str) -> str:
    # A form feed would end the command early. To Narya's lexer a vertical tab is as good a letter.
    return command.replace("\f", "\v") + "\n\f\n"


def read_reply(lines: Sequence[str], command: str) -> Reply:
    """`lines` end with the next prompt."""
    first, *rest = _SECTION.split("\n".join(lines).removesuffix(PROMPT))
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    messages = parse_messages(first.split("\n"))
    said = tuple(each for each in messages if each.code != _OPEN_HOLES_REMARK)
    if "errors" in sections or "data" not in sections:
        return Reply(ok=False, messages=said)
    _, instant, *made = sections["data"].splitlines()
    numbers = (map(int, each.split()) for each in made)
    return Reply(
        ok=True,
        messages=said,
        goals=read_goals(sections["goals"]),
        instant=int(instant),
        holes={
            number: (characters_in(command, start), characters_in(command, end))
            for number, start, end in numbers
        },
        reformatted=sections.get("reformat", "").strip(),
    )


def read_goals(text: str) -> tuple[HoleGoal, ...]:
    return tuple(
        HoleGoal(int(number), tuple(_ENTRY.findall(context)), goal.strip())
        for number, context, goal in _GOAL.findall(text)
    )


def goals_among(messages: Iterable[Message]) -> tuple[HoleGoal, ...]:
    """A batch run prints each goal as a message."""
    return read_goals("\n".join(each.text for each in messages if each.code == HOLE))


def term_and_type(output: str) -> tuple[str, str]:
    """What `synth` and `echo` print. The term may have lines that start with a colon, deeper in."""
    term, _, its_type = output.partition("\n  : ")
    return term, its_type
