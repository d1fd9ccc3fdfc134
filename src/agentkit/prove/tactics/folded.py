"""Chains and equations on types as they are written.

Unfolding lets `m < n` meet `suc m ≤ n`. But it also hides `i * j` on the integers, or a
homomorphism into a quotient, from the lemmas about them.
"""

from collections.abc import Iterator

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal
from agentkit.prove.tactics import chain, equations


def propose(situation: Situation) -> Iterator[Proposal]:
    # Lemmas are unfolded only so far as shows their arguments, as for `Commutative _+_`.
    if folded := situation.as_written("HeadNormal"):
        for tactic in (equations, chain):
            yield from tactic.propose(folded)
            if situation.goal.proof:
                return


def as_stated(situation: Situation) -> Iterator[Proposal]:
    """Naming the arguments unfolds a statement such as `IsSurjective f`, so this goes first."""
    if situation.goal.parent is None and (stated := situation.as_written("Instantiated")):
        yield from chain.propose(stated)
