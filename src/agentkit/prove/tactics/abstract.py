"""`with` on the test at which the goal's computation is stuck."""

from collections.abc import Iterator

from agentkit.checkers.trees import ARROW, Tree, unqualified
from agentkit.prove.decisions import answers, is_decision
from agentkit.prove.notation import unused_name
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import FUNCTION, Proposal, Slot, clauses
from agentkit.prove.terms import subterms

_COST = 0.5
_BOOLEANS = ("true", "false")


def propose(situation: Situation) -> Iterator[Proposal]:
    slot, workshop = situation.goal.slot, situation.workshop
    if not slot.left or slot.sign != FUNCTION or situation.target.head == ARROW:
        return
    types = (situation.target, *(situation.context[e] for e in situation.pattern_variables))
    written = (situation.writer.term(test) for each in types for test in _tests(each))
    test = next((each for each in written if "_" not in each.split() and " " in each), None)
    if test and (type_ := workshop.type_of(test)):
        patterns = [unused_name("result", situation.variables)]
        if is_decision(situation.read(type_), workshop):
            patterns = answers(situation.variables)
        elif unqualified(type_) == "Bool" and all(map(workshop.is_constructor, _BOOLEANS)):
            patterns = list(_BOOLEANS)
        cases = clauses([Slot(f"... | {each}") for each in patterns], FUNCTION)
        yield Proposal([f"{slot.left} with {test}\n", *cases], _COST)


def _tests(type_: Tree) -> Iterator[Tree]:
    """Agda prints a stuck `with` as `f x | test`, and reads a decision by its field `does`."""
    for part in subterms(type_):
        words = [part.with_arguments(()), *part.arguments]
        names = [unqualified(each.head) for each in words]
        if "does" in names[:-1]:
            yield words[names.index("does") + 1]
        elif "|" in names[:-1]:
            function, *arguments = words[len(names) - names[::-1].index("|") :]
            yield function.applied_to(tuple(arguments))
        elif names[0] == "if_then_else_" and len(words) > 1 and "does" not in words[1].head:
            yield words[1]
