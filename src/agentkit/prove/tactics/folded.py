"""Chains and equations on types as they are written.

Unfolding lets `m < n` meet `suc m ≤ n`. But it also hides `i * j` on the integers, or a
homomorphism into a quotient, from the lemmas about them.
"""

from collections.abc import Iterator

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal
from agentkit.prove.tactics import chain, equations


def propose(situation: Situation) -> Iterator[Proposal]:
    if folded := situation.as_written():
        for tactic in (equations, chain):
            yield from tactic.propose(folded)
            if situation.goal.proof:
                return
