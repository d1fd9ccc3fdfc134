"""Agda's own search, alone or with the best ranked lemmas as hints."""

from collections.abc import Iterator, Sequence
from itertools import islice

from agentkit.checkers.trees import unqualified
from agentkit.prove.premises import PLUMBING
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal
from agentkit.prove.terms import conclusion_of

_SECONDS_ALONE, _SECONDS_WITH_HINTS = 0.1, 0.3
_HINTS = 8


def alone(situation: Situation) -> Iterator[Proposal]:
    return _search(situation, (), _SECONDS_ALONE)


def with_hints(situation: Situation) -> Iterator[Proposal]:
    data = situation.kinds - {conclusion_of(situation.target).head}
    lemmas = (each for each in situation.lemmas if each.rule.conclusion.head not in data)
    names = (each.name for each in lemmas if unqualified(each.name) not in PLUMBING)
    # One hint that is out of scope fails the whole call.
    usable = (e for e in names if situation.workshop.is_value(e) and situation.may_write(e))
    if hints := list(dict.fromkeys(islice(usable, _HINTS))):
        yield from _search(situation, hints, _SECONDS_WITH_HINTS)


def _search(situation: Situation, hints: Sequence[str], seconds: float) -> Iterator[Proposal]:
    workshop = situation.workshop
    found = workshop.prober.solutions(workshop.goal, hints, seconds)
    repaired = list(filter(None, map(workshop.repaired, found)))
    yield from situation.checked([text] for text, imports in repaired if not imports)
    for text, imports in [each for each in repaired if each[1]][:1]:
        if situation.may_write(text):
            yield Proposal([situation.goal.slot.holding(text)], 2.0, imports=imports)
