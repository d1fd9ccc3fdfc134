"""Finding the run IDs and the ADR citations in a block of prose."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentkit.reports.adrs import ADR_CITATION, Adr
from agentkit.runs.kinds import KINDS, kind_of_id

_WORD = re.compile(r"(?<![\w./-])[A-Za-z0-9](?>(?:[\w.-]*\w)?)(?![\w/])(?:#(\d{1,9})\b)?")
_SECTION = re.compile(r"\s?§§?\s?(\d+(?:\.\d+)*|[A-Z][a-z]+)")
_REFERENCE_LABEL = re.compile(r"\](?:\[(?:ADR[-\s]?\d+)?\])?")
_REPOSITORY_BEFORE = re.compile(r"(?<![\w./-])([\w./-]++)`?(?:['’]s?)?\s\[?$")
_REPOSITORY_AFTER = re.compile(r"\s(?:\(|(?:of|in|from)\s(?:the\s)?)`?([\w./-]*\w)")
_RUN_BEFORE = re.compile(r"(?i)\brun\s$")
_CONTEXT = 120


class RunMention(NamedTuple):
    start: int
    end: int
    run_id: str
    """Or, for `suite-*`, what the IDs start with, followed by the star."""
    call: int | None = None


class AdrMention(NamedTuple):
    start: int
    end: int
    digits: str
    section: str | None
    neighbours: tuple[str, ...]
    """The words beside it that could name a repository."""
    brackets: tuple[tuple[int, int], ...]
    """Where the syntax of a reference link that was never defined stands."""


def run_mentions(
    text: str, code_spans: Sequence[tuple[int, int]], known: Collection[str], is_cell: bool = False
) -> Iterator[RunMention]:
    """Known IDs, and any that has the generated shape. A code span counts only as a whole."""
    previous = ""
    position = 0
    for start, end in [*code_spans, (len(text), len(text))]:
        for word in _WORD.finditer(text, position, start):
            run_id = word[0].partition("#")[0]
            if _is_run(run_id, known) and (is_cell or _stands_out(text, word)):
                previous = run_id
                yield RunMention(*word.span(), run_id, int(word[1]) if word[1] else None)
        position = end
        run_id, _, call = text[start + 1 : end - 1].partition("#")
        # "`suite-1` and `-2`"
        if run_id.startswith("-") and previous and not call:
            run_id = previous.rsplit("-", run_id.count("-"))[0] + run_id
            run_id = run_id if run_id in known else ""
        if _is_run(run_id, known) and re.fullmatch("[0-9]{0,9}", call):
            previous = run_id
            yield RunMention(start, end, run_id, int(call) if call else None)
        elif re.fullmatch(r"[\w.-]{2,}[-_]\*", run_id) and not _means_a_kind(run_id):
            yield RunMention(start, end, run_id)


def _is_run(word: str, known: Collection[str]) -> bool:
    return word in known or kind_of_id(word) is not None


def _means_a_kind(pattern: str) -> bool:
    """`gate-*` speaks of a kind of run, and cites none."""
    kind = KINDS.get(pattern.removesuffix("-*"))
    return kind is not None and not kind.imported


def _stands_out(text: str, word: re.Match[str]) -> bool:
    """A run may be named `final` or `2`, which in prose is most likely just that word."""
    odd = re.search(r"\d", word[0]) and re.search("[A-Za-z]", word[0])
    return bool(odd or _RUN_BEFORE.search(text, max(0, word.start() - 4), word.start()))


def adr_mentions(text: str, code_spans: Sequence[tuple[int, int]]) -> Iterator[AdrMention]:
    done = 0
    spans = iter(code_spans)
    span = next(spans, None)
    for match in ADR_CITATION.finditer(text):
        start, end = match.span()
        while span and span[1] <= start:
            span = next(spans, None)
        in_code = span is not None and span[0] < start
        if start < done or (in_code and span != (start - 1, end + 1)):
            continue
        start, end = (start - 1, end + 1) if in_code else (start, end)
        before = _REPOSITORY_BEFORE.search(text, max(0, start - _CONTEXT), start)
        section = _SECTION.match(text, end)
        end = section.end() if section else end
        brackets: tuple[tuple[int, int], ...] = ()
        if text[start - 1 : start] == "[" and (label := _REFERENCE_LABEL.match(text, end)):
            brackets = ((start - 1, start), label.span())
            later = None if section else _SECTION.match(text, label.end())
            start, end, section = start - 1, (later or label).end(), section or later
        after = _REPOSITORY_AFTER.match(text, end, end + _CONTEXT)
        neighbours = tuple(found[1] for found in (after, before) if found)
        done = end
        yield AdrMention(
            start, end, match[1], section[1] if section else None, neighbours, brackets
        )


def by_number(adrs: Sequence[Adr]) -> dict[int, Adr]:
    """Subfolders may each count from one, and a number that several records have means none."""
    uses = Counter(adr.number for adr in adrs)
    return {adr.number: adr for adr in adrs if adr.number is not None and uses[adr.number] == 1}


class AdrRegister:
    """Which record a citation means, where several repositories use the same numbers."""

    def __init__(self, own: str, adrs: Mapping[str, Sequence[Adr]]) -> None:
        self._own = own
        self._adrs = {name: by_number(each) for name, each in adrs.items()}

    def find(self, mention: AdrMention, repository: str | None) -> Adr | None:
        """None where it is unsure: a wrong link is worse than none."""
        number = int(mention.digits)
        if named := next(filter(None, map(self._repository, mention.neighbours)), None):
            return self._adrs[named].get(number)
        if not (home := self._repository(repository) if repository else self._own):
            return None
        # Each repository pads its numbers in its own way, and authors copy the padding.
        spelt_alike = [
            adr
            for adrs in self._adrs.values()
            if (adr := adrs.get(number)) and adr.label == f"ADR-{mention.digits}"
        ]
        widths = {len(adr.label) for adr in self._adrs[home].values()}
        if spelt_alike and len(spelt_alike[0].label) not in widths:
            return spelt_alike[0] if len(spelt_alike) == 1 else None
        return self._adrs[home].get(number)

    def _repository(self, name: str) -> str | None:
        """By its whole name, or else by the part after the owner, which a fork shares."""
        exact = [each for each in self._adrs if each.lower() == name.lower()]
        tail = name.rpartition("/")[2].lower()
        found = exact or [each for each in self._adrs if each.rpartition("/")[2].lower() == tail]
        return found[0] if len(found) == 1 else None
