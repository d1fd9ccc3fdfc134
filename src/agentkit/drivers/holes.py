"""Which of a file's holes a request means. A near miss is refused, and never guessed at."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Address, Hole, Position, Span

_NEAREST_LISTED = 10


def numbered(spans: Iterable[Span], goals: Mapping[Span, str] | None = None) -> tuple[Hole, ...]:
    return tuple(Hole(index, span, (goals or {}).get(span)) for index, span in enumerate(spans))


def addressed_hole(holes: Sequence[Hole], address: Address, prover: str = "Agda") -> Hole:
    line, column, index = address
    meant = _holes_at(holes, line, column) if line else holes
    meant = [each for each in meant if index in (None, each.index)]
    if len(meant) == 1:
        return meant[0]
    given = {"line": line, "column": column, "holeIndex": index}
    where = ", ".join(f"{name} {value}" for name, value in given.items() if value is not None)
    count = f"{len(meant)} holes" if meant else "no hole"
    nearest = sorted(holes, key=lambda hole: abs(hole.span.start.line - (line or 0)))
    raise Refusal(
        f"{prover} finds {count} {f'at {where}' if where else 'in the file'}",
        "Give the `line` and `col` of one of the `holes`."
        if holes
        else "Write `?` or `{! !}` in the code. Comments and prose hold no holes.",
        holes=_without_goals(nearest[:_NEAREST_LISTED]),
        holes_count=len(holes),
    )


def enclosing_hole(holes: Sequence[Hole], line: int | None, column: int | None) -> Hole | None:
    """The hole in whose scope a position lies, if there is one."""
    meant = _holes_at(holes, line, column) if line else []
    if len(meant) > 1:
        raise Refusal(
            f"Agda finds {len(meant)} holes on line {line}",
            "Give the `col` of the one whose scope you mean.",
            holes=_without_goals(meant),
        )
    return meant[0] if meant else None


def _holes_at(holes: Sequence[Hole], line: int, column: int | None) -> list[Hole]:
    """Without a column, all that touch the line."""
    if column:
        return [each for each in holes if each.span.holds(Position(line, column))]
    return [each for each in holes if each.span.start.line <= line <= each.span.end.line]


def _without_goals(holes: Iterable[Hole]) -> list[Hole]:
    """A refusal stays short, and a goal can be pages long."""
    return [replace(each, goal=None) for each in holes]
