"""A review for the terminal. A difference is marked as git does: `[-gone-]` and `{+new+}`."""

from collections.abc import Iterable, Iterator, Sequence

from agentkit.review.summary import Concern, Marked, added_by_hypotheses, concerns_of
from agentkit.runs.review import Change, ReviewRun

_NAMES_SHOWN = 8
_LABEL = 12


def review_lines(run: ReviewRun) -> Iterator[str]:
    for concern in concerns_of(run):
        yield from _concern(concern)
    if run.unknown:
        yield f"{'unknown':{_LABEL}}{first_few(run.unknown)}"
    yield from (f"  {line}" for line in finding_lines(run)[:_NAMES_SHOWN])
    if added := added_by_hypotheses(run):
        groups = (
            (f"given {given}: " if given else "") + _by_module(each.name for each in changes)
            for given, changes in added.items()
        )
        yield f"{'added':{_LABEL}}{'; '.join(groups)}"
    for kind in ("moved", "proof"):
        if names := [each.name for each in run.changes if each.kind == kind]:
            yield f"{kind:{_LABEL}}{first_few(names)}"
    yield f"{run.id}, {compared(run)}: {run.headline()}"


def finding_lines(run: ReviewRun) -> list[str]:
    """Files that have the same message share a line."""
    files: dict[str, list[str]] = {}
    for finding in run.findings:
        files.setdefault(finding.message, []).extend(filter(None, [finding.file]))
    return [
        f"{first_few(each, 1)}: {message}" if each else message for message, each in files.items()
    ]


def compared(run: ReviewRun) -> str:
    return f"{(run.base or '')[:12]} to {run.head[:12] if run.head else 'the working tree'}"


def place_of(change: Change) -> str:
    return ":".join(str(each) for each in (change.file, change.line) if each)


def _concern(concern: Concern) -> Iterator[str]:
    place = place_of(concern.place)
    yield f"{concern.kind:{_LABEL}}{concern.title}" + (
        f"  {place}" if place not in concern.title else ""
    )
    yield from _side("before", concern.before, "[-{}-]")
    yield from _side("after", concern.after, "{{+{}+}}")
    yield from (f"  {note}" for note in concern.notes)
    if concern.members:
        yield f"  {first_few([each.name for each in concern.members])}"


def _side(label: str, pieces: Marked, mark: str) -> Iterator[str]:
    text = "".join(mark.format(each) if differs else each for each, differs in pieces)
    for number, line in enumerate(text.splitlines()):
        yield f"  {'' if number else label:{_LABEL - 2}}{line}"


def _by_module(names: Iterable[str]) -> str:
    """`M.a` and `M.b` as `M.{a, b}`. No name can hold a brace."""
    modules: dict[str, list[str]] = {}
    for name in names:
        module, dot, last = name.rpartition(".")
        modules.setdefault(module + dot, []).append(last)
    return ", ".join(
        module + (f"{{{', '.join(ends)}}}" if module and ends[1:] else ", ".join(ends))
        for module, ends in modules.items()
    )


def first_few(names: Sequence[str], shown: int = _NAMES_SHOWN) -> str:
    more = len(names) - shown
    return ", ".join(names[:shown]) + (f", and {more:,} more" if more > 0 else "")
