"""The status that a decision record has now, among those that it has had."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")

_OPEN = ("draft", "proposed")
_SETTLED = (
    *("accepted", "approved", "adopted", "implemented", "rejected", "declined", "withdrawn"),
    *("deferred", "deprecated", "obsolete", "superseded", "reverted", "abandoned"),
)
# A status opens its clause, dates and signs apart. "Not accepted" and "partly superseded" are none.
_STATED = re.compile(
    rf"(?i)(?:^|[.,;:(|→>]|\b(?:then|now|later)\b)[\W\d]{{0,40}}?({'|'.join(_OPEN + _SETTLED)})\b"
    r"(?!\s+(?:in\s+part|part|alternative|option))"
)


class Standing(NamedTuple):
    status: str | None
    date: str | None


def current_standing(entries: Sequence[str]) -> Standing:
    """`entries` are the paragraphs, list items or table rows that speak of the status."""
    chosen = [each for each in entries if not each.startswith("[ ]")]
    lines = [line.removeprefix("[x]") for each in chosen for line in each.split("\n")]
    history = [standing for line in lines for standing in _stated_in(line)]
    any_date = next((found[0] for line in lines if (found := DATE.search(line))), None)
    if not history:
        word = re.search(r"[^\W\d_]+", " ".join(lines))
        return Standing(word[0].capitalize() if word else None, any_date)
    dates = [each.date for each in history if each.date]
    if len(dates) == len(history) and len(set(dates)) > 1:
        in_order = history if dates[0] <= dates[-1] else history[::-1]
        return sorted(in_order, key=lambda each: each.date or "")[-1]
    # Without dates to say otherwise, a settled decision has not gone back to being a proposal.
    latest = ([each for each in history if str(each.status).lower() in _SETTLED] or history)[-1]
    return Standing(latest.status, latest.date or any_date)


def _stated_in(line: str) -> Iterator[Standing]:
    words, dates = _STATED.findall(line), DATE.findall(line)
    for position, word in enumerate(words):
        is_paired = len(words) == len(dates) or (len(words) == 1 and dates)
        yield Standing(word.capitalize(), dates[position] if is_paired else None)
