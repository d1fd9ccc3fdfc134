"""Lemmas, hypotheses, constructors and the induction hypothesis, applied to one another."""

from collections.abc import Iterator

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal

_QUICK_STEPS, _THOROUGH_STEPS = 3_000, 25_000
_TERMS_FOR_A_NEED = 6


def propose(situation: Situation) -> Iterator[Proposal]:
    if situation.is_thorough:
        proofs = situation.chainer(_TERMS_FOR_A_NEED).proofs(situation.target, _THOROUGH_STEPS)
    else:
        proofs = situation.chainer().proofs(situation.target, _QUICK_STEPS)
    return situation.closings(proofs)
