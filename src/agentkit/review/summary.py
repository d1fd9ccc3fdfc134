"""A review arranged for reading. The terminal, Markdown and the site all show these."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from agentkit.runs.review import Change, ChangeKind, ReviewRun
from agentkit.terminal import counted

Marked = list[tuple[str, bool]]
"""Pieces of a text, each with whether it differs from the other side."""

_CONTEXT_LINES = 3
_PIECE = re.compile(r"\s+|[(){}]|[^\s(){}]+")


class Concern(NamedTuple):
    """One thing for a person to look at, with the changes that it accounts for."""

    kind: ChangeKind
    title: str
    place: Change
    before: Marked
    after: Marked
    notes: Sequence[str] = ()
    members: Sequence[Change] = ()
    """Where it stands for several."""


def concerns_of(run: ReviewRun) -> list[Concern]:
    groups: dict[tuple[ChangeKind, object], list[Change]] = {}
    for change in run.changes:
        for key in _keys(change) if change.needs_a_person else ():
            groups.setdefault((change.kind, key), []).append(change)
    edited = {
        each.name: each
        for each in reversed(run.changes)
        if each.kind in ("statement", "proof", "added", "removed")
    }
    return [_concern(kind, key, members, edited) for (kind, key), members in groups.items()]


def added_by_hypotheses(run: ReviewRun) -> dict[str, list[Change]]:
    groups: dict[str, list[Change]] = {}
    for change in run.changes:
        if change.kind == "added":
            groups.setdefault(" ".join(change.parameters), []).append(change)
    return dict(sorted(groups.items(), key=lambda group: bool(group[0])))


def marked(before: str | None, after: str | None) -> tuple[Marked, Marked]:
    if before is None or after is None:
        return [(before, False)] if before else [], [(after, False)] if after else []
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        _joined([("".join(old[a:b]), tag != "equal") for tag, a, b, _, _ in edits]),
        _joined([("".join(new[a:b]), tag != "equal") for tag, _, _, a, b in edits]),
    )


def _joined(pieces: Marked) -> Marked:
    """A space between two differences is no likeness."""
    joined: Marked = []
    for text, differs in filter(lambda piece: piece[0], pieces):
        if differs and len(joined) > 1 and joined[-2][1] and joined[-1][0].isspace():
            text = joined.pop(-2)[0] + joined.pop()[0] + text
        joined.append((text if differs else _shortened(text), differs))
    return joined


def _shortened(unchanged: str) -> str:
    lines = unchanged.split("\n")
    if len(lines) <= 2 * _CONTEXT_LINES + 1:
        return unchanged
    return "\n".join((*lines[:_CONTEXT_LINES], "…", *lines[-_CONTEXT_LINES:]))


def _keys(change: Change) -> Iterator[object]:
    if change.causes:
        yield from change.causes
    elif change.kind == "statement" and change.parameters and (rest := _in_header(change)):
        yield change.file, rest, change.parameters, change.because
    elif change.kind == "removed" and change.file:
        yield change.file, change.because
    else:
        yield change


def _in_header(change: Change) -> str | None:
    """The parameters that it had, if its own type is as it was. A space stands for none."""
    own = (change.after or "").removeprefix(" ".join(change.parameters) + " → ")
    before = change.before or ""
    return (before.removesuffix(own) or " ") if before.endswith(own) else None


def _concern(
    kind: ChangeKind, key: object, members: list[Change], edited: dict[str, Change]
) -> Concern:
    first, count = members[0], len(members)
    if isinstance(key, str) and kind == "meaning":
        cause = edited.get(key)
        title = f"{key} changed, under {counted(count, 'statement')}"
        sides = marked(cause.before, cause.after) if cause else ([], [])
        path = next((each for each in members if each.because[-1] == key), None)
        notes = [*cause.because] if cause else []
        notes += [" → ".join((path.name, *path.because))] if path else []
        return Concern(kind, title, cause or first, *sides, notes, members)
    if isinstance(key, str):
        title = f"{key}, under {counted(count, 'declaration')}"
        return Concern(kind, title, first, [], [], members=members)
    if count == 1:
        return Concern(kind, first.name, first, *marked(first.before, first.after), first.because)
    title = f"{counted(count, 'declaration')} of {first.file}"
    if kind == "removed" or first.before == first.after:
        return Concern(kind, title, first, [], [], first.because, members)
    header = (_in_header(first) or "").removesuffix(" → ").strip()
    sides = marked(header, " ".join(first.parameters))
    return Concern(kind, f"the parameters of {title}", first, *sides, first.because, members)
