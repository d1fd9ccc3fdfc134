"""Inline SVG. Widths are percentages, so a chart fits any screen and its text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from agentkit.runs.receipt import Receipt
from agentkit.site.page import address, run_page
from agentkit.site.pages.widgets import day, duration, moment, tone

MAX_HISTORY = 80

_FASTEST = 0.001
_DECADES = {-3: "1 ms", -2: "10 ms", -1: "0.1 s", 0: "1 s", 1: "10 s", 2: "100 s", 3: "1,000 s"}
_SEGMENT = Markup(
    '<rect class="ak-{}" x="{:.2f}%" width="{:.2f}%" height="100%"><title>{}</title></rect>'
)
_COLUMN = Markup(
    '<a href="{href}" aria-label="{label}"><title>{label}</title>'
    '<rect class="ak-hit" x="{x:.2f}%" y="20" width="{width:.2f}%" height="112"/>'
    '<rect class="ak-{tone}" x="{x:.2f}%" y="{y:.1f}" width="{width:.2f}%" height="{height:.1f}"/>'
    '<rect class="ak-{flag}" x="{x:.2f}%" y="126" width="{width:.2f}%" height="3"/></a>'
)
_LINE = Markup('<line class="ak-{}" x1="{:.2f}%" x2="{:.2f}%" y1="{:.1f}" y2="{:.1f}"/>')
_DOT = Markup('<circle cx="{:.2f}%" cy="{:.1f}" r="3"><title>{}</title></circle>')
_LINKED = Markup('<a href="{}" aria-label="{}" tabindex="-1">{}</a>')
_TEXT = Markup('<text x="{:.2f}%" y="{}" text-anchor="{}">{}</text>')


class Part(NamedTuple):
    label: str
    size: int
    tone: str


class Solve(NamedTuple):
    seconds: float
    label: str
    href: str | None


def bar(parts: Sequence[Part], longest: int) -> Markup:
    """The parts end to end, where `longest` would fill the width."""
    labels = {part: f"{part.size:,} {part.label}" for part in parts if part.size}
    shapes, start = [], 0.0
    for part, label in labels.items():
        width = 100 * part.size / longest
        shapes.append(_SEGMENT.format(part.tone, start, width, label))
        start += width
    return _svg("ak-bar", ", ".join(labels.values()) or "none", shapes)


class TimeScale:
    """Logarithmic, since one session holds calls of milliseconds and calls of minutes."""

    def __init__(self, seconds: Iterable[float]) -> None:
        powers = [_power(each) for each in seconds] or [0.0]
        self._low = math.floor(min(powers))
        self._high = max(math.ceil(max(powers)), self._low + 1)

    def axis(self) -> Markup:
        step = math.ceil((self._high - self._low) / 2)
        ticks = [_TEXT.format(x, 14, "middle", text) for x, text in self.ticks(step)]
        return _svg("ak-axis", "A logarithmic scale of time", ticks)

    def ticks(self, step: int = 1) -> list[tuple[float, str]]:
        powers = range(self._low, self._high + 1, step)
        return [(self._place(power), _DECADES[power]) for power in powers if power in _DECADES]

    def place(self, seconds: float) -> float:
        return self._place(_power(seconds))

    def spread(self, median: float, worst: float) -> Markup:
        grid = Markup('<line class="ak-grid" x1="{0:.2f}%" x2="{0:.2f}%" y1="0" y2="100%"/>')
        shapes = [grid.format(self._place(power)) for power in range(self._low, self._high + 1)]
        marks = Markup(
            '<line class="ak-reach" x1="{0:.2f}%" x2="{1:.2f}%" y1="50%" y2="50%"/>'
            '<line class="ak-reach" x1="{1:.2f}%" x2="{1:.2f}%" y1="25%" y2="75%"/>'
            '<circle cx="{0:.2f}%" cy="50%" r="4.5"/>'
        ).format(self._place(_power(median)), self._place(_power(worst)))
        label = f"median {duration(median)}, worst {duration(worst)}"
        return _svg("ak-range", label, [*shapes, marks])

    def _place(self, power: float) -> float:
        return 8 + 84 * (power - self._low) / (self._high - self._low)


def history(receipts: Sequence[Receipt]) -> Markup:
    """One column for each run, as tall as it took, which leads to its page."""
    shown = receipts[-MAX_HISTORY:]
    longest = max(receipt.seconds or 0 for receipt in shown)
    slot = 100 / max(len(shown), 12)
    shapes = [Markup('<line class="ak-grid" x1="0" x2="100%" y1="22" y2="22"/>')]
    for position, receipt in enumerate(shown):
        height = max(3.0, 100 * (receipt.seconds or 0) / (longest or 1))
        label = f"{receipt.verdict}, {duration(receipt.seconds)}, {moment(receipt.started)}"
        column = _COLUMN.format(
            href=address(run_page(receipt.id)),
            label=f"{label}, scripted" if receipt.scripted else label,
            x=position * slot,
            width=slot * 0.75,
            y=122 - height,
            height=height,
            tone=tone(receipt.verdict),
            # A second cue, beside the colour.
            flag="hit" if receipt.verdict == "green" else "flag",
        )
        shapes.append(column)
    first, last = day(shown[0].started), day(shown[-1].started)
    shapes += [
        _TEXT.format(0, 16, "start", duration(longest)),
        _TEXT.format(0, 146, "start", first),
    ]
    if last != first:
        shapes.append(_TEXT.format(max(45, len(shown) * slot), 146, "end", last))
    return _svg("ak-history", "Gate runs in order of time", shapes, role="group")


def solves_by_time(solves: Sequence[Solve], total: int) -> Markup:
    """How many obligations each limit on one attempt's time would have left solved."""
    scale = TimeScale(each.seconds for each in solves)

    def height(count: int) -> float:
        return 190 - 175 * count / total

    shapes = []
    for x, text in scale.ticks():
        shapes += [_LINE.format("grid", x, x, height(0), height(total))]
        shapes += [_TEXT.format(x, 208, "middle", text)]
    for count in dict.fromkeys((0, total // 2, total)):
        shapes += [_LINE.format("grid", 8, 92, height(count), height(count))]
        shapes += [_TEXT.format(6.5, round(height(count)) + 4, "end", f"{count:,}")]
    in_order, dots = sorted(solves, key=lambda each: each.seconds), []
    places = [*(scale.place(each.seconds) for each in in_order), 92]
    for count, solve in enumerate(in_order, 1):
        x, following = places[count - 1], places[count]
        shapes += [_LINE.format("reach", x, x, height(count - 1), height(count))]
        shapes += [_LINE.format("reach", x, following, height(count), height(count))]
        label = f"{solve.label}, {duration(solve.seconds)}"
        dot = _DOT.format(x, height(count), label)
        dots.append(_LINKED.format(solve.href, label, dot) if solve.href else dot)
    label = f"{len(solves):,} of {total:,} solved, each within {duration(in_order[-1].seconds)}"
    return _svg("ak-solves", label, [*shapes, *dots], role="group")


def _power(seconds: float) -> float:
    return math.log10(max(seconds, _FASTEST))


def _svg(style: str, label: str, shapes: Iterable[Markup], role: str = "img") -> Markup:
    opening = Markup('<svg class="ak-chart {}" role="{}" aria-label="{}">')
    return opening.format(style, role, label) + Markup().join(shapes) + Markup("</svg>")
