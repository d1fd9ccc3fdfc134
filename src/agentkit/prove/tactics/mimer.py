"""Agda's own search. It gets no hints, since with them it won no proof in the benchmarks."""

from collections.abc import Iterator

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal

_SECONDS = 0.1


def propose(situation: Situation) -> Iterator[Proposal]:
    workshop = situation.workshop
    found = workshop.prober.solutions(workshop.goal, _SECONDS)
    repaired = list(filter(None, map(workshop.repaired, found)))
    yield from situation.checked([text] for text, imports in repaired if not imports)
    for text, imports in [each for each in repaired if each[1]][:1]:
        if situation.may_write(text):
            yield Proposal([situation.goal.slot.holding(text)], 2.0, imports=imports)
