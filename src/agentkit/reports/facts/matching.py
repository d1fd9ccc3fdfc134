"""Matching figures and names to the facts of any kind of run, by the words that each fact gives."""

from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.claims.assertion import EARLIER, state
from agentkit.reports.claims.durations import is_of_another_clock
from agentkit.reports.claims.figures import ALL, Figure
from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence, Subject
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.subjects import is_the_gate, subject_of
from agentkit.reports.claims.tokens import Token
from agentkit.reports.facts.listing import RunFact, stem, stems

# What may join a subject to its figure, besides the words of its facts.
_LINKS = words(
    ", : ; OPEN CLOSE DASH N TIME MAKE EXIT exit0 and but with in after of out on over it which "
    "was were had has took lasted needed ran run finished completed passed failed succeeded green "
    "red clean checked covered found gave raised printed reported showed produced listed left used "
    "peaked at all the no none only just also then i we there are is agent model search"
)
_OF_ANOTHER_RUN = EARLIER - words("had but without then CODE") | {"cold"}
_AUXILIARIES = words("was were is are has have had been got of")
# After one of these, the figure is of what a tool worked on or answered.
_OF_ITS_WORK = words("on of for at to returned listed showed reported printed found gave checked")


def fact_statements(figure: Figure) -> list[Statement]:
    """A figure of a run's facts; failing that, one that has to stay unconfirmed."""
    found, quantity, subject = figure.found, figure.quantity, figure.subject
    candidates = _candidates(figure)
    if quantity.word == "TIME" and is_of_another_clock(found):
        candidates, subject = [each for each in candidates if each.fact.words], None
    if candidates or not subject or subject.kind == "other" or subject.at is None:
        return _statements(figure, candidates) if candidates else []
    if subject.is_of_calls:
        is_its_own = "TOOL" in found.lead[-2:] and found.previous not in _OF_ITS_WORK
        # A diagnostic's code is one word: "`NotInScope` 4", "two `ParseError`".
        beside = found.sentence.tokens[max(found.first - 2 * (not figure.noun), 0) : found.after]
        is_of_a_code = any(each.word == "CODE" and each.name.isalpha() for each in beside)
        is_of_it = quantity.word == "N" and ((is_its_own and quantity.high != 1) or is_of_a_code)
    else:
        own = found.sentence.context.vocabulary.words_of(subject.kind)
        is_of_it = bool(figure.from_its_subject(found, own | _LINKS)) and "CODE" not in found.words
    is_left_alone = quantity.word == "EXIT" or figure.noun in ("line", "lines")
    return _statements(figure, []) if is_of_it and not is_left_alone else []


def name_statements(sentence: Sentence) -> Iterator[Statement]:
    """ "Proved `a` and `b`": each name that follows the verb of a fact."""
    naming = [e for e in sentence.context.vocabulary.facts if isinstance(e.fact.value, frozenset)]
    for at, token in enumerate(sentence.tokens):
        if token.word not in ("CODE", "NAME") or " " in token.name:
            continue
        verb = at - 1
        while sentence.word(verb) in ("CODE", "NAME", ",", "and", "the", "lemma", "theorem"):
            verb -= 1
        is_flag, said = token.name.startswith("-"), stem(sentence.word(verb))
        span = Found(sentence, verb, at + 1)
        facts = [
            each
            for each in naming
            if each.groups and said in each.groups[0] and is_flag == (each.fact.key == "flags")
            if not each.fact.needs_subject or each.kind == _kind(subject_of(span))
        ]
        if facts or (said == "proved" and not is_flag):
            yield from state(span, "fact", None, low=1, high=1, facts=facts, name=token.name)


def _kind(subject: Subject | None) -> str | None:
    return subject and ("gate" if is_the_gate(subject) else subject.kind)


def _candidates(figure: Figure) -> list[RunFact]:
    """The facts that its words fit best: those with the most groups nearby, then the nearest."""
    found, subject = figure.found, figure.subject
    is_time = figure.quantity.word == "TIME"
    kind = _kind(subject)

    def is_meant(each: RunFact) -> bool:
        if subject and subject.kind == each.kind:
            return subject.name in (None, *each.runs)
        return each.kind == kind or not each.fact.needs_subject

    beside = _beside(figure)
    nearby = {stem(token.text) for token in found.sentence.tokens[slice(*found.segment)]}
    said = nearby | {stem(token.text) for token in found.sentence.tokens[: found.first]}
    ranked: dict[tuple[int, int], list[RunFact]] = {}
    for each in found.sentence.context.vocabulary.facts:
        fact, groups = each.fact, each.groups
        if (fact.unit == "seconds") != is_time or not is_meant(each) or not each.is_number:
            continue
        # "Solved 12 of 20" may be of the tier that has twenty.
        fits_the_whole = figure.is_share and figure.whole and figure.whole.low == fact.out_of
        # A unit such as GB says enough, though not enough to refuse anything.
        needed = groups[:1] if fits_the_whole or fact.unit == "amount" else groups
        if any(map(said.isdisjoint, needed)):
            continue
        places = [at for at, word in enumerate(beside) if any(word in group for group in groups)]
        if places or (is_time and not groups):
            rank = (sum(bool(group & nearby) for group in groups), -min(places, default=0))
            ranked.setdefault(rank, []).append(each)
    return ranked[max(ranked)] if ranked else []


def _beside(figure: Figure) -> list[str]:
    """The verb before it, the verb after it, and its own words: "solved 47", "47 were solved"."""
    found, sentence = figure.found, figure.found.sentence
    before, after = found.first - 1, found.after
    while sentence.word(before) in (":", "only", "just", "at", "OPEN", "x"):
        before -= 1
    while sentence.word(after) in _AUXILIARIES:
        after += 1
    # In "9 warnings: 3 …", the word before is another figure's noun.
    verb = "" if sentence.word(before - 1) == "N" else sentence.word(before)
    verb = sentence.tokens[before].text if verb == "CODE" else verb
    own = ["exit"] if figure.quantity.word == "EXIT" else [figure.noun or "", *figure.adjectives]
    return [stem(word) for word in (verb, sentence.word(after), *own)]


def _statements(figure: Figure, candidates: list[RunFact]) -> list[Statement]:
    found, quantity, whole, subject = figure.found, figure.quantity, figure.whole, figure.subject
    kind = candidates[0].kind if candidates else _kind(subject)
    own = found.sentence.context.vocabulary.words_of(kind)
    span, links = found.widened(len(found.lead)), own | _LINKS
    is_linked = all(word in links or stem(word) in links for word in found.lead)
    if subject and _kind(subject) == kind and subject.at is not None and subject.at < found.first:
        is_linked = bool(figure.from_its_subject(found, links))
        span = replace(found, first=subject.at)
    elif quantity.word == "TIME":
        is_linked = is_linked and found.lead[:1] == ["it"]
    span = span if is_linked else found
    is_loose = any(stems(each.fact.loose_words) & {*_beside(figure)} for each in candidates)
    said = {stem(token.text) for token in found.sentence.tokens}
    amounts = (each for each in candidates if each.fact.unit == "amount")
    is_loose = is_loose or not all(group & said for each in amounts for group in each.groups)
    is_firm = (
        is_linked
        and _OF_ANOTHER_RUN.isdisjoint(found.sentence.has)
        and own.issuperset(map(stem, filter(None, (*figure.adjectives, figure.noun))))
        and (not is_loose or quantity.word in ALL)
        and quantity.word != "EXIT"
    )
    is_total = quantity.word in ALL or covers_the_session(span, also=links)

    def say(number: Token, of: list[RunFact], total: bool = is_total) -> list[Statement]:
        stated = state(span, "fact", None, is_firm, number, facts=of, about=kind, total=total)
        return [replace(each, start=number.start) for each in stated] if number is whole else stated

    wholes = [each.as_whole() for each in candidates if each.fact.out_of is not None]
    if figure.is_none:
        quantity = replace(quantity, word="N", low=0, high=0)
    elif quantity.word not in ("N", "TIME", "EXIT") and whole:
        return say(whole, candidates)
    elif quantity.word in ("all", "every") and len({each.number for each in wholes}) == 1:
        quantity = replace(quantity, word="N", low=wholes[0].number, high=wholes[0].number)
    elif quantity.word not in ("N", "TIME", "EXIT"):
        return []
    own_figure = say(quantity, candidates, is_total and (bool(wholes) or not figure.is_share))
    return own_figure + (say(whole, wholes or candidates) if whole else [])
