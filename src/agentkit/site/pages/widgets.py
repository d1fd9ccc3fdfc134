"""The small pieces that pages share. Templates know this module as `ui`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from markupsafe import Markup, escape

from agentkit import terminal
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Badge
from agentkit.site.page import address, run_page

UNKNOWN = "not recorded"
MAX_CALL_LINKS = 12

_TONES = {
    "good": ("green", "ok", "supported", "accepted", "solved"),
    "caution": ("rejected", "unverified", "proposed", "draft", "warning", "timeout", "control"),
    "bad": ("red", "contradicted", "failed", "error"),
    "other": ("refused", "scripted"),
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}


def tone(word: str) -> str:
    return _TONE_OF.get(word.lower(), "plain")


@cache
def badge(word: str, shade: str | None = None) -> Markup:
    return Markup('<span class="ak-badge ak-{}">{}</span>').format(shade or tone(word), word)


def link(text: object, href: str) -> Markup:
    return Markup(f'<a href="{escape(href)}">{escape(text)}</a>')


def run_link(run: Run) -> Markup:
    html = Markup(f'<a class="ak-run" href="{run_address(run)}"><code>{escape(run.id)}</code></a>')
    return html + " " + badge("scripted") if run.scripted else html


def call_links(run: Run, numbers: Sequence[int]) -> Markup:
    href = run_address(run)
    links = [f'<a href="{href}#call-{n}">#{n}</a>' for n in numbers[:MAX_CALL_LINKS]]
    if more := len(numbers) - len(links):
        links.append(f'<a href="{href}#replay">and {more:,} more</a>')
    return Markup(" ".join(links))


def run_address(run: Run) -> str:
    """A page's name holds no character that HTML would need escaped."""
    return address(run_page(run.id))


def result(run: Run) -> Markup:
    """How a run went, in a few words."""
    return Markup(" ").join(
        badge(part.word, "plain" if part.muted else None) if isinstance(part, Badge) else part
        for part in run.brief_result()
    )


def is_the_gate(receipt: Receipt) -> bool:
    return receipt.acceptance and receipt.primary


def moment(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def day(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d}"


def duration(seconds: float | None) -> str:
    return terminal.duration(seconds, UNKNOWN)


def size(count: int | None) -> str:
    if count is None:
        return UNKNOWN
    return f"{count / 2**30:.2f} GiB" if count >= 2**30 else f"{count / 2**20:.1f} MiB"


def number(count: int | None) -> str:
    return "–" if count is None else f"{count:,}"
