"""Loading a file into an interactive Agda.

The file is loaded with one more hole at its end. Once a module has no holes, Agda forgets its
private names, and may print every other name in full.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from agentkit.checkers.agda import parse_diagnostics
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.output import CONSTRAINTS, HOLES, METAS
from agentkit.drivers.agda.protocol import Message, displayed, span_of
from agentkit.drivers.agda.source import Source, find_place
from agentkit.drivers.agda.statements import unbracketed
from agentkit.drivers.types import Meta, Position, Span
from agentkit.errors import Severity

LAST_GOAL_VARIABLES = [f"v{number}" for number in range(16)]
"""The added hole's type binds these (see `binders`)."""
_LAST_HOLE = (
    "import Agda.Primitive",
    f"_ : ({' '.join(LAST_GOAL_VARIABLES)} : Agda.Primitive.Set) → "
    + " → ".join(LAST_GOAL_VARIABLES),
    "_ = ?",
)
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
    """The text that Agda holds."""
    whole: Source
    """The text that it was asked to load. After an error, `source` may be only its first part."""
    error: str | None = None
    cut_at: int | None = None
    """The first line of `whole` that `source` lacks."""
    diagnostics: tuple[Diagnostic, ...] = ()
    blames_import: bool = False
    """Whether the error is in an import, which a change to any file, even a new one, may mend."""
    made_by_cut: tuple[Diagnostic, ...] = ()
    """Complaints about `source` that say nothing of `whole`."""
    goals: dict[Span, InteractionPoint] = field(default_factory=dict)
    """In the file's order."""
    last_goal: int | None = None
    """The added hole's, unless the file's layout left no place for it."""
    metas: dict[str, Span] = field(default_factory=dict)
    """The unsolved ones, by the names that they have in the goals' types."""
    meta_types: dict[str, str] = field(default_factory=dict)
    """Also of the metas that lie nowhere."""
    clashes: dict[tuple[Span | None, str], bool] = field(default_factory=dict)
    """A cache: whether a qualified name's short form means something else at a hole."""

    @property
    def goal_types(self) -> dict[Span, str]:
        return {span: goal.type for span, goal in self.goals.items() if goal.type}

    @property
    def unsolved(self) -> tuple[Meta, ...]:
        return tuple(
            Meta(name, each, self.metas.get(name)) for name, each in self.meta_types.items()
        )

    @property
    def error_position(self) -> Position | None:
        """Where the error lies, if that is in this file."""
        place = find_place(self.error or "")
        return place.span.start if place and place.file == str(self.path) else None

    def renumbered_as(self, again: "Load") -> "Load":
        """With the goals and metas of another load of the same text."""
        return replace(
            self,
            goals=again.goals,
            last_goal=again.last_goal,
            metas=again.metas,
            meta_types=again.meta_types,
        )

    def as_part_of(self, failed: "Load", cut_at: int, errors: Sequence[Diagnostic]) -> "Load":
        """This load of the lines above `cut_at`, without the complaints that the cut made."""
        last_line = max(
            (n for n, line in enumerate(self.source.lines[: cut_at - 1], 1) if line.strip()),
            default=0,
        )
        own = [
            each
            for each in self.diagnostics
            if not is_of_omission(each)
            and (each.code != "CoverageIssue" or (each.end_line or 0) < last_line)
        ]
        diagnostics = tuple(dict.fromkeys((*errors, *own)))
        return replace(
            self,
            whole=failed.whole,
            error=failed.error,
            cut_at=cut_at,
            diagnostics=diagnostics,
            made_by_cut=tuple(each for each in self.diagnostics if each not in own),
        )


def is_of_omission(diagnostic: Diagnostic) -> bool:
    """Whether leaving out a part of the file could have brought it."""
    return (diagnostic.code or "").startswith(("Missing", "Empty", "UnknownNames", "Useless"))


def endings(path: Path, imports: Sequence[str] = ()) -> list[str]:
    """The added hole, at each indentation that a module's body is likely to have; then none."""
    lines = [*(f"import {module}" for module in imports), *_LAST_HOLE]
    # reStructuredText's block is indented as a whole.
    newline = "\n  " if path.suffix == ".rst" else "\n"
    bodies = (newline.join(indent + line for line in lines) for indent in ("", "  "))
    return [*(f"\n\n{_CODE_BLOCKS[path.suffix].format(body)}\n" for body in bodies), ""]


def fails_past_the_end(load: Load) -> bool:
    place = find_place(load.error or "")
    if place is None or place.file != str(load.path):
        return False
    return place.span.end.line > load.source.line_count


def read_load(path: Path, source: Source, messages: list[Message]) -> Load:
    info = displayed(messages)
    if info["kind"] == "Error":
        diagnostics = (*_read([info["error"]], "error"), *_read(info["warnings"], None))
        return Load(path, source, source, info["error"]["message"], diagnostics=diagnostics)

    def users_span(entry: Message) -> Span | None:
        span = span_of(entry)
        return span if span and span.start.line <= source.line_count else None

    types = {
        goal["constraintObj"]["id"]: unbracketed(goal.get("type", ""))
        for goal in info["visibleGoals"]
    }
    points = [point for message in messages for point in message.get("interactionPoints", ())]
    goals = {
        span: InteractionPoint(point["id"], types.get(point["id"]))
        for point in points
        if (span := users_span(point))
    }
    added = (point["id"] for point in points if span_of(point) and not users_span(point))
    unsolved = [
        (meta["name"], users_span(meta), goal.get("type", "a sort"))
        for goal in info["invisibleGoals"]
        if users_span(meta := goal["constraintObj"]) or not span_of(meta)
    ]
    complaints = [*_read(info["errors"], "error"), *_read(info["warnings"], "warning")]
    return Load(
        path,
        source,
        source,
        diagnostics=(
            *(each for each in complaints if each.code not in (METAS, HOLES)),
            *(_unsolved_meta(path, *each) for each in unsolved),
        ),
        goals=dict(sorted(goals.items())),
        last_goal=next(added, None),
        metas={name: span for name, span, _ in unsolved if span},
        meta_types={name: type_ for name, _, type_ in unsolved},
    )


def new_complaints(before: Load, after: Load, warnings: Collection[str] = ()) -> list[Diagnostic]:
    """The errors that an edit brought, and such warnings as are named. Not what is unsolved."""
    if after.error:
        return [after.diagnostics[0]]

    def wording(diagnostic: Diagnostic) -> str:
        return re.sub(r"[\d\s]+", "", diagnostic.message)

    known = set(map(wording, before.diagnostics + before.made_by_cut))
    return [
        each
        for each in after.diagnostics
        if (each.severity == "error" or each.code in warnings)
        and each.code not in (METAS, CONSTRAINTS)
        and wording(each) not in known
    ]


def _read(entries: Sequence[Message], severity: Severity | None) -> Iterator[Diagnostic]:
    """One for each entry. Beside a fatal error, Agda lists lesser errors and warnings alike."""
    for entry in entries:
        message = entry["message"]
        found = next(parse_diagnostics(message.split("\n")), None)
        found = found or Diagnostic(severity="warning", message=message)
        yield structs.replace(
            found, severity=severity or (found.severity if found.code else "warning")
        )


def _unsolved_meta(path: Path, name: str, span: Span | None, type_: str) -> Diagnostic:
    found = Diagnostic(severity="error", code=METAS, message=f"Unsolved meta {name} : {type_}")
    if span is None:
        return found
    (line, column), (end_line, end_column) = span
    return structs.replace(
        found, file=str(path), line=line, column=column, end_line=end_line, end_column=end_column
    )
