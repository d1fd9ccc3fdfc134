"""Matching figures and names to the facts of any kind of run, by the words that each fact gives."""

from collections.abc import Iterator
from dataclasses import replace

from agentkit.reports.claims.assertion import EARLIER, state
from agentkit.reports.claims.durations import is_of_another_clock
from agentkit.reports.claims.figures import ALL, DEFINITE, Figure
from agentkit.reports.claims.phrases import words
from agentkit.reports.claims.scope import covers_the_session
from agentkit.reports.claims.sentence import Found, Sentence, Subject
from agentkit.reports.claims.statement import Statement
from agentkit.reports.claims.subjects import is_the_gate
from agentkit.reports.claims.tokens import Token
from agentkit.reports.facts.listing import RunFact, stem

# What may join a subject to its figure, besides the words of its facts.
_LINKS = words(
    ", : ; OPEN CLOSE DASH N TIME MAKE EXIT exit0 and but with in after of out on over it which "
    "was were had has took lasted needed ran run finished completed passed failed succeeded green "
    "red clean checked covered found gave raised printed reported showed produced listed left used "
    "peaked at all the no none only just also then i we there are is agent model search"
)
_OF_ANOTHER_RUN = EARLIER - words("had but without then CODE") | {"cold"}
_PREPOSITIONS = words("on of for at to from")
_AUXILIARIES = words("was were is are has have had been got")
# No run has a fact about these.
_OTHER_THINGS = words(
    "line column character word section page issue commit branch day week thing reason way step "
    "stage name lemma theorem definition proof goal hole argument hit result match diagnostic "
    "error module file tool test case thread core edit import fix kb mb gb percent"
)


def fact_statements(figure: Figure) -> list[Statement]:
    """A figure of a run's facts; failing that, one that has to stay unconfirmed."""
    quantity, subject = figure.quantity, figure.subject
    candidates = _candidates(figure)
    if quantity.word == "TIME" and is_of_another_clock(figure.found):
        candidates, subject = [each for each in candidates if each.fact.words], None
    if candidates or not subject or subject.kind == "other" or subject.at is None:
        return _statements(figure, candidates) if candidates else []
    found, noun = figure.found, stem(figure.noun or "")
    if subject.kind in ("tool", "server"):
        # In "`a` on five files" and "`a` listed 40 names", the figure is of what it worked on.
        is_its_own = found.segment[0] <= subject.at and found.previous not in _PREPOSITIONS
        is_of_it = is_its_own and quantity.word == "N" and noun not in _OTHER_THINGS
        follows_a_code = "CODE" in found.sentence.words[: found.first][-2:] and not figure.noun
        is_of_a_code = quantity.word == "N" and (follows_a_code or "CODE" in found.words)
        is_of_it = (is_of_it and quantity.high != 1) or is_of_a_code
    else:
        own = found.sentence.context.vocabulary.words_of(subject.kind)
        is_of_it = _link(figure, subject, own) is not None and noun != "line"
    return _statements(figure, []) if is_of_it and quantity.word != "EXIT" else []


def name_statements(sentence: Sentence) -> Iterator[Statement]:
    """ "Proved `a` and `b`": each name that follows the verb of a fact."""
    naming = [each for each in sentence.context.vocabulary.facts if each.has_names]
    for at, token in enumerate(sentence.tokens):
        if token.word not in ("CODE", "NAME") or " " in token.name:
            continue
        verb = at - 1
        while sentence.word(verb) in ("CODE", "NAME", ",", "and", "the", "lemma", "theorem"):
            verb -= 1
        is_flag, said = token.name.startswith("-"), stem(sentence.word(verb))
        facts = tuple(
            each
            for each in naming
            if said in each.groups[0]
            and is_flag == (each.fact.key == "flags")
            and (not each.fact.needs_subject or _mentions(sentence, verb, each.kind))
        )
        if facts or (said == "proved" and not is_flag):
            span = Found(sentence, verb, at + 1, {})
            yield from state(span, "fact", None, low=1, high=1, facts=facts, name=token.name)


def _mentions(sentence: Sentence, before: int, kind: str) -> bool:
    subjects = sentence.context.vocabulary.subjects
    return kind in (
        "gate" if word == "MAKE" else subjects.get(word) for word in sentence.words[:before]
    )


def _kind(subject: Subject | None) -> str | None:
    return subject and ("gate" if is_the_gate(subject) else subject.kind)


def _candidates(figure: Figure) -> list[RunFact]:
    """The facts that its words fit best: those with the most groups nearby, then the nearest."""
    found, subject = figure.found, figure.subject
    is_time = figure.quantity.word == "TIME"
    beside = _beside(figure)
    nearby = {stem(token.text) for token in found.sentence.tokens[slice(*found.segment)]}
    said = nearby | {stem(token.text) for token in found.sentence.tokens[: found.first]}
    ranked: dict[tuple[int, int], list[RunFact]] = {}
    for each in found.sentence.context.vocabulary.facts:
        fact, groups = each.fact, each.groups
        is_of_another_run = (
            subject and subject.kind == each.kind and subject.name not in (None, *each.runs)
        )
        is_meant = (each.kind == _kind(subject) or not fact.needs_subject) and not is_of_another_run
        if not is_meant or not each.is_number or (fact.unit == "seconds") != is_time:
            continue
        places = [at for at, word in enumerate(beside) if any(word in group for group in groups)]
        # "Solved 12 of 20" may be of the tier that has twenty.
        fits_the_whole = figure.is_share and figure.whole and figure.whole.low == fact.out_of
        needed = groups[:1] if fits_the_whole else groups
        if all(group & said for group in needed) and (places or (is_time and not groups)):
            rank = (sum(bool(group & nearby) for group in groups), -min(places, default=0))
            ranked.setdefault(rank, []).append(each)
    return ranked[max(ranked)] if ranked else []


def _beside(figure: Figure) -> list[str]:
    """The verb before it, the verb after it, and its own words: "solved 47", "47 were solved"."""
    found, sentence = figure.found, figure.found.sentence
    before, after = found.first - 1, found.after
    while sentence.word(before) in (":", "only", "just", "at", "OPEN", "x"):
        before -= 1
    while sentence.word(after) in _AUXILIARIES | {"of"}:
        after += 1
    # In "9 warnings: 3 …", the word before is another figure's noun.
    verb = "" if sentence.word(before - 1) == "N" else sentence.word(before)
    verb = sentence.tokens[before].text if verb == "CODE" else verb
    own = ["exit"] if figure.quantity.word == "EXIT" else [figure.noun or "", *figure.adjectives]
    return [stem(word) for word in (verb, sentence.word(after), *own)]


def _link(figure: Figure, subject: Subject | None, own: frozenset[str]) -> Found | None:
    """The figure, begun at its subject, if only linking words and `own` stand between."""
    found = figure.found
    at = subject.at if subject and subject.at is not None and subject.at < found.first else None
    between = found.sentence.tokens[found.segment[0] if at is None else at + 1 : found.first]
    if not all(token.word in _LINKS or stem(token.text) in own for token in between):
        return None
    return replace(found, first=found.first - len(between) - (at is not None))


def _statements(figure: Figure, candidates: list[RunFact]) -> list[Statement]:
    found, quantity, whole = figure.found, figure.quantity, figure.whole
    facts = [each.fact for each in candidates]
    kind = candidates[0].kind if candidates else _kind(figure.subject)
    own = found.sentence.context.vocabulary.words_of(kind)
    subject = figure.subject if _kind(figure.subject) == kind else None
    span = _link(figure, subject, own)
    is_loose = any(each.loose.intersection(_beside(figure)) for each in candidates)
    is_firm = (
        span is not None
        and _OF_ANOTHER_RUN.isdisjoint(found.sentence.has)
        and own.issuperset(map(stem, filter(None, (*figure.adjectives, figure.noun))))
        and (not is_loose or quantity.word in ALL)
        and quantity.word != "EXIT"
    )
    span = span or found
    is_total = quantity.word in ALL or covers_the_session(span, also=own | _LINKS)

    def say(number: Token, of: list[RunFact], total: bool = is_total) -> list[Statement]:
        stated = state(
            span, "fact", None, is_firm, number, facts=tuple(of), about=kind, total=total
        )
        return [replace(each, start=number.start) for each in stated] if number is whole else stated

    wholes = [each.as_whole() for each in candidates if each.fact.out_of is not None]
    if figure.is_none:
        statements = say(replace(quantity, low=0, high=0), candidates)
    elif quantity.word in ("N", "TIME", "EXIT"):
        statements = say(quantity, candidates, is_total and (bool(wholes) or not figure.is_share))
    elif whole and quantity.word in ALL | DEFINITE:
        return say(whole, candidates)
    elif quantity.word in ("all", "every") and len({fact.out_of for fact in facts} - {None}) == 1:
        every = wholes[0].number
        return say(replace(quantity, low=every, high=every), candidates)
    else:
        statements = []
    return statements + (say(whole, wholes or candidates) if whole else [])
