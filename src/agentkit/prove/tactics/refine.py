"""One rule whose conclusion fits. Its needs become goals, which Agda then computes and splits."""

from collections.abc import Iterator
from itertools import islice

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal, with_holes
from agentkit.prove.terms import UNKNOWN, conclusion_of, has_unknowns, instantiated, size

_MOST_RULES, _MOST_NEEDS = 2, 3
_COST = 2.0


def propose(situation: Situation) -> Iterator[Proposal]:
    target, found = situation.target, []
    for rule in situation.rules.concluding(target.head):
        is_aimed = rule.is_local or not rule.is_generic
        if is_aimed and 0 < len(rule.needs) <= _MOST_NEEDS:
            bindings = situation.match(rule, target)
            needs = [instantiated(each.type, bindings or {}) for each in rule.needs]
            is_open = any(has_unknowns(conclusion_of(each)) for each in needs)
            if bindings is not None and target not in needs and not is_open:
                # The more of the goal its conclusion spells out, the likelier it is meant for it.
                fit = sum(not each.head.startswith(UNKNOWN) for each in rule.conclusion.walk())
                rank = not rule.is_local, -fit, sum(map(size, needs))
                found.append((rank, situation.with_holes(rule, bindings)))
    terms = filter(situation.may_write, dict.fromkeys(term for _, term in sorted(found)))
    for place, term in enumerate(islice(terms, _MOST_RULES)):
        yield Proposal(with_holes(situation.goal.slot, term), _COST + 0.5 * place)
