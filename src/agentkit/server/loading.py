"""Loading a file into an interactive Agda.

The file is loaded with one more hole at its end. Once a module has no holes, Agda forgets its
private names, and may print every other name in full.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agentkit.server.interaction import Message, displayed, span_of
from agentkit.server.source import Source, Span, find_place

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


class Goal(NamedTuple):
    id: int
    type: str | None


@dataclass(frozen=True)
class Load:
    """What Agda made of a file. A load can succeed on a file that batch Agda rejects."""

    path: Path
    source: Source
    error: str | None = None
    goals: dict[Span, Goal] = field(default_factory=dict)
    """In the file's order."""
    has_unsolved_metas: bool = False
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

    def is_users(entry: Message) -> bool:
        span = span_of(entry)
        return span is not None and span.start.line <= source.line_count

    types = {goal["constraintObj"]["id"]: goal.get("type") for goal in info["visibleGoals"]}
    goals = {
        span: Goal(point["id"], types.get(point["id"]))
        for message in messages
        for point in message.get("interactionPoints", ())
        if is_users(point) and (span := span_of(point))
    }
    return Load(
        path,
        source,
        goals=dict(sorted(goals.items())),
        has_unsolved_metas=any(is_users(each["constraintObj"]) for each in info["invisibleGoals"]),
        warnings=tuple(each["message"] for each in info["warnings"]),
    )
