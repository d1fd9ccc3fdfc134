"""A review for a pull request: Markdown for the job's summary, and annotations on the lines."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from agentkit.review.summary import Concern, Marked, added_by_hypotheses, concerns_of
from agentkit.review.text import compared, finding_lines, first_few, place_of
from agentkit.runs.review import ReviewRun
from agentkit.terminal import printable

# GitHub drops a summary of more than 1 MiB.
_CONCERNS_SHOWN, _NAMES_SHOWN = 100, 50


def markdown_lines(run: ReviewRun) -> Iterator[str]:
    yield from ("## Review", "", f"{run.headline().capitalize()}.", "")
    concerns = concerns_of(run)
    for concern in concerns[:_CONCERNS_SHOWN]:
        yield from _concern(concern)
    if (more := len(concerns) - _CONCERNS_SHOWN) > 0:
        yield from (f"{more:,} more need a person. `agentkit review` lists them all.", "")
    if run.unknown:
        yield from (f"**unknown**: {_names(run.unknown)}", "")
    for line in finding_lines(run)[:_NAMES_SHOWN]:
        yield from (f"- {code_span(line)}", "")
    for given, changes in added_by_hypotheses(run).items():
        hypotheses = f", given {code_span(given)}" if given else ""
        yield from (f"**added**{hypotheses}: {_names([each.name for each in changes])}", "")
    for kind in ("moved", "proof"):
        if names := [each.name for each in run.changes if each.kind == kind]:
            yield from (f"**{kind}**: {_names(names)}", "")
    yield f"`{run.id}` compared {compared(run)}, with {code_span(run.toolchain)}."


def annotations(run: ReviewRun) -> Iterator[str]:
    """Workflow commands, which GitHub Actions reads from a step's output."""
    for concern in concerns_of(run):
        sides = (("before", concern.before), ("after", concern.after))
        lines = [f"{label}: {''.join(text for text, _ in side)}" for label, side in sides if side]
        place = concern.place
        # The line of what was removed is the base's, and means nothing in the new file.
        line = None if place.kind == "removed" else place.line
        named = {"file": place.file, "line": line, "title": f"{concern.kind}: {concern.title}"}
        properties = ",".join(f"{k}={_command_text(str(v), ':,')}" for k, v in named.items() if v)
        message = "\n".join([*lines, *concern.notes]) or concern.title
        yield f"::warning {properties}::{_command_text(message)}"


def _concern(concern: Concern) -> Iterator[str]:
    place = place_of(concern.place)
    yield f"**{concern.kind}**: {code_span(concern.title)}" + (
        f" at {code_span(place)}" if place else ""
    )
    yield ""
    for pieces, sign, tag in ((concern.before, "-", "del"), (concern.after, "+", "ins")):
        if pieces:
            yield from (f"<pre>{sign} {_marked(pieces, tag)}</pre>", "")
    for note in concern.notes:
        yield from (code_span(note), "")
    if concern.members:
        yield from (_names([each.name for each in concern.members]), "")


def _marked(pieces: Marked, tag: str) -> str:
    html = "".join(f"<{tag}>{escape(e)}</{tag}>" if differs else escape(e) for e, differs in pieces)
    # On one line, so that nothing in it can start a workflow command.
    return html.replace("\n", "&#10;  ")


def _names(names: Sequence[str]) -> str:
    return first_few(list(map(code_span, names)), _NAMES_SHOWN)


def code_span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if "`" in text else ""
    return f"{fence}{space}{' '.join(text.split())}{space}{fence}"


def _command_text(text: str, special: str = "") -> str:
    special += "%\r\n"
    return "".join(f"%{ord(each):02X}" if each in special else each for each in printable(text))
