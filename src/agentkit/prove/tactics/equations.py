"""A chain of steps from one side of `≡`, of a setoid's equality or of an order to the other."""

from collections.abc import Iterator

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal

_QUICK_TERMS, _THOROUGH_TERMS = 25, 500


def propose(situation: Situation) -> Iterator[Proposal]:
    terms = _THOROUGH_TERMS if situation.is_thorough else _QUICK_TERMS
    return situation.closings(
        situation.rewriter.proofs(situation.target, terms, situation.computed)
    )
