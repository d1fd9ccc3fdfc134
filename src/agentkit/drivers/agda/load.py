"""Loading a file into an interactive Agda.

The file is loaded with one more hole at its end. Once a module has no holes, Agda forgets its
private names, and may print every other name in full.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agentkit.drivers.agda.protocol import Message, displayed, span_of
from agentkit.drivers.agda.source import Source, find_place
from agentkit.drivers.types import Span

_LAST_HOLE = "_ = ?"
_CODE_BLOCKS = {
    ".agda": "{}",
    ".lagda": "\\begin{{code}}\n{}\n\\end{{code}}",
    ".tex": "\\begin{{code}}\n{}\n\\end{{code}}",
    ".md": "```agda\n{}\n```",
    ".typ": "```agda\n{}\n```",
    ".org": "#+begin_src agda2\n{}\n#+end_src",
    ".rst": "::\n\n  {}",
    ".tree": "\\agda{{\n{}\n}}",
}


class InteractionPoint(NamedTuple):
    id: int
    type: str | None


@dataclass(frozen=True)
class Load:
    """What Agda made of a file. A load can succeed on a file that batch Agda rejects."""

    path: Path
    source: Source
    error: str | None = None
    goals: dict[Span, InteractionPoint] = field(default_factory=dict)
    """In the file's order."""
    metas: dict[str, Span] = field(default_factory=dict)
    """The unsolved ones, by the names that they have in the goals' types."""
    warnings: tuple[str, ...] = ()

    @property
    def goal_types(self) -> dict[Span, str]:
        return {span: goal.type for span, goal in self.goals.items() if goal.type}


def endings(path: Path) -> list[str]:
    """The added hole, at each indentation that a module's body is likely to have; then none."""
    block = _CODE_BLOCKS[path.suffix]
    return [*(f"\n\n{block.format(indent + _LAST_HOLE)}\n" for indent in ("", "  ")), ""]


def fails_past_the_end(load: Load) -> bool:
    place = find_place(load.error or "")
    if place is None or place.file != str(load.path):
        return False
    return place.span.end.line > load.source.line_count


def read_load(path: Path, source: Source, messages: list[Message]) -> Load:
    info = displayed(messages)
    if info["kind"] == "Error":
        return Load(path, source, error=info["error"]["message"])

    def users_span(entry: Message) -> Span | None:
        span = span_of(entry)
        return span if span and span.start.line <= source.line_count else None

    types = {goal["constraintObj"]["id"]: goal.get("type") for goal in info["visibleGoals"]}
    goals = {
        span: InteractionPoint(point["id"], types.get(point["id"]))
        for message in messages
        for point in message.get("interactionPoints", ())
        if (span := users_span(point))
    }
    metas = (goal["constraintObj"] for goal in info["invisibleGoals"])
    return Load(
        path,
        source,
        goals=dict(sorted(goals.items())),
        metas={meta["name"]: span for meta in metas if (span := users_span(meta))},
        warnings=tuple(each["message"] for each in info["warnings"]),
    )
