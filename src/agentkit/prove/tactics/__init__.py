"""Every tactic, in the order in which a goal meets them. A new one is a module and a line below."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal
from agentkit.prove.tactics import (
    abstract,
    cases,
    chain,
    construct,
    equations,
    folded,
    imports,
    introduce,
    mimer,
    refine,
    rewrite,
    ring,
)


class Tactic(NamedTuple):
    name: str
    propose: Callable[[Situation], Iterable[Proposal]]
    efforts: tuple[int, ...]
    """The rounds in which it runs. Most look further in a later one."""


EFFORT_COSTS = (0.0, 1.5, 2.8, 2.8)
"""How much less promising each round at a goal is than the first."""

TACTICS = (
    Tactic("ring", ring.propose, (0,)),
    Tactic("chain", chain.propose, (0, 1, 3)),
    Tactic("stated", folded.as_stated, (0,)),
    Tactic("introduce", introduce.propose, (0,)),
    Tactic("equations", equations.propose, (0, 1, 3)),
    Tactic("mimer", mimer.propose, (0,)),
    Tactic("folded", folded.propose, (1,)),
    Tactic("rewrite", rewrite.propose, (1,)),
    Tactic("refine", refine.propose, (1,)),
    Tactic("imports", imports.propose, (2,)),
    Tactic("cases", cases.propose, (0,)),
    Tactic("with", abstract.propose, (0,)),
    # It spends the goal until the next load, so it comes last.
    Tactic("construct", construct.propose, (0,)),
)
