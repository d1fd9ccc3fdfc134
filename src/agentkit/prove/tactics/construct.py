"""A record field by field, or a constructor argument by argument."""

from collections.abc import Iterator

from agentkit.checkers.trees import ARROW
from agentkit.drivers.agda.statements import unbracketed
from agentkit.prove.decisions import ANSWERS, is_decision
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal, pattern_lambda, with_holes
from agentkit.prove.terms import EQUALITY, FALSE, unify

_COST, _COST_OF_A_CHOICE = 0.4, 1.2


def propose(situation: Situation) -> Iterator[Proposal]:
    workshop, target = situation.workshop, situation.target
    is_abstract = target.head in situation.variables or workshop.is_projection(target.head)
    if is_abstract or target.head in (ARROW, EQUALITY, FALSE.head):
        return
    if fields := workshop.coinductive_fields(target.head):
        # Only beneath copatterns may the definition call itself.
        yield Proposal(pattern_lambda(situation.goal.slot, [f".{each}" for each in fields]), _COST)
        return
    only, choices = None, list(ANSWERS)
    if not is_decision(target, workshop):
        only, choices = workshop.prober.introductions(workshop.goal)
    for term in [unbracketed(only)] if only else _applications(situation, choices):
        if repaired := workshop.repaired(term):
            pieces = with_holes(situation.goal.slot, repaired[0])
            yield Proposal(pieces, _COST if only else _COST_OF_A_CHOICE, imports=repaired[1])


def _applications(situation: Situation, constructors: list[str]) -> Iterator[str]:
    for rule in situation.rules.concluding(situation.target.head):
        found = unify(rule.conclusion, situation.target, {})
        if found is not None and rule.name in constructors:
            yield situation.with_holes(rule, found)
