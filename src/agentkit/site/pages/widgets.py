"""The small pieces that pages share. Templates know this module as `ui`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import groupby

from markupsafe import Markup, escape

from agentkit import terminal
from agentkit.runs.benchmark import Attempt
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Badge
from agentkit.site.page import address, run_page
from agentkit.site.prose import STATUS_WORDS

UNKNOWN = "not recorded"
MAX_CALL_LINKS = 12

_TONES = {
    "good": ("green", "ok", "supported", "accepted", "solved", "found"),
    "caution": (
        "rejected",
        "unverified",
        "unconfirmed",
        "proposed",
        "draft",
        "warning",
        "timeout",
        "control",
        "needs a person",
    ),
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
        links.append(f'<a href="{href}#calls-{_ranges(numbers)}">and {more:,} more</a>')
    return Markup(f'<span class="ak-calls">{" ".join(links)}</span>')


def _ranges(numbers: Sequence[int]) -> str:
    """`1-14,17`, which makes the replay show those calls alone."""
    stretches = groupby(enumerate(sorted(set(numbers))), lambda each: each[1] - each[0])
    members = ([number for _, number in stretch] for _, stretch in stretches)
    return ",".join(f"{each[0]}-{each[-1]}" if each[1:] else str(each[0]) for each in members)


def run_address(run: Run) -> str:
    """A page's name holds no character that HTML would need escaped."""
    return address(run_page(run.id))


def result(run: Run) -> Markup:
    """How a run went, in a few words."""
    parts = [
        badge(part.word, "plain" if part.muted else None) if isinstance(part, Badge) else part
        for part in run.brief_result()
    ]
    if isinstance(run, Receipt) and (count := finding_count(run)):
        parts.append(badge(terminal.counted(count, "finding"), "caution"))
    return Markup(" ").join(parts)


def finding_count(receipt: Receipt) -> int:
    """A receipt lists only the first findings of each rule, and counts them all."""
    return max(sum(receipt.finding_counts.values()), len(receipt.findings))


def place(file: str | None, line: int | None) -> Markup:
    """`File.agda:12`, which may wrap within the name and never within the number."""
    if not line:
        return escape(file or "")
    return Markup('{}<span class="ak-whole">{}{}</span>').format(
        file or "", ":" if file else "line ", line
    )


def status_badge(status: str) -> Markup:
    return badge(STATUS_WORDS[status])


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


def money(usd: float) -> str:
    return f"{usd:,.2f} USD" if usd >= 0.1 else f"{usd:.4f} USD"


def work(attempt: Attempt) -> str:
    """What an attempt spent, besides time."""
    counts = {"turn": attempt.turns, "probe": attempt.probes}
    parts = [terminal.counted(count, noun) for noun, count in counts.items() if count is not None]
    parts += [] if attempt.cost_usd is None else [money(attempt.cost_usd)]
    return ", ".join([*parts, *(f"{tool} {count}" for tool, count in attempt.tool_calls.items())])


def number(count: int | None) -> str:
    return "–" if count is None else f"{count:,}"
