"""`rewrite` by a few equations, after which one rule proves the goal.

It works on a goal of any type, and needs neither `trans` nor `cong` in scope.
"""

import heapq
from collections.abc import Iterator
from itertools import count, islice

from agentkit.checkers.trees import ARROW, Tree
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import FUNCTION, Proposal
from agentkit.prove.terms import replaced, size, subterms

_MOST_GOALS, _MOST_EQUATIONS, _STEPS_TO_CLOSE = 80, 4, 150


def propose(situation: Situation) -> Iterator[Proposal]:
    slot, writer = situation.goal.slot, situation.writer
    if not slot.left or slot.sign != FUNCTION or {"with", "rewrite"} & {*slot.left.split()}:
        return
    written = (
        f"rewrite {' | '.join(map(writer.term, equations))} = {writer.term(proof)}"
        for equations, proof in _rewritings(situation)
    )
    for text in islice(filter(situation.may_write, written), 2):
        yield Proposal([f"{slot.left} {text}"], 0.5)


def _rewritings(situation: Situation) -> Iterator[tuple[tuple[Tree, ...], Tree]]:
    target, order, chainer = situation.target, count(), situation.chainer()
    waiting: list[tuple[int, int, Tree, tuple[Tree, ...]]] = [(0, next(order), target, ())]
    seen = {target}
    for _ in range(_MOST_GOALS):
        if not waiting or target.head == ARROW:
            return
        *_, goal, equations = heapq.heappop(waiting)
        if equations:
            goal = goal.with_arguments(tuple(map(situation.computed, goal.arguments)))
            for proof in islice(chainer.proofs(goal, _STEPS_TO_CLOSE, depth=1), 1):
                yield equations, proof
        parts = (part for each in goal.arguments for part in subterms(each))
        for old in dict.fromkeys(parts) if len(equations) < _MOST_EQUATIONS else ():
            for new, equation in situation.rewriter.equals(old):
                if (after := replaced(goal, old, new)) not in seen:
                    seen.add(after)
                    cost = size(after) + 3 * len(equations)
                    heapq.heappush(waiting, (cost, next(order), after, (*equations, equation)))
