"""Case splits, which also find absurd patterns and make the variables that induction needs."""

import re
from collections.abc import Iterator, Sequence

from agentkit.checkers.agda.reading.lexer import lex
from agentkit.checkers.trees import ARROW, Tree
from agentkit.drivers.agda.spelling import without_generalised
from agentkit.prove.decisions import answers, is_decision
from agentkit.prove.layout import atoms
from agentkit.prove.rules import is_sort
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import FUNCTION, HOLE, Proposal, Slot, clauses
from agentkit.prove.terms import EQUALITY, subterms

_MOST_VARIABLES, _MOST_CLAUSES = 4, 9
_COST, _COST_OF_AN_EQUATION, _COST_OF_RANK, _COST_OF_DEPTH = 0.8, 0.3, 0.4, 0.7


def propose(situation: Situation) -> Iterator[Proposal]:
    if situation.goal.slot.left is None or situation.target.head == ARROW:
        return
    hypotheses, data = _variables(situation)
    splittable: list[str] = []
    for name in (*hypotheses, *data)[:_MOST_VARIABLES]:
        if proposal := _split(situation, [name], len(splittable)):
            splittable.append(name)
            yield proposal
            if proposal.is_checked:
                return
    # Several at once save a load for each.
    for group in (hypotheses, data):
        together = [each for each in splittable if each in group]
        if len(together) > 1 and (proposal := _split(situation, together[:3], 1)):
            yield proposal


def _variables(situation: Situation) -> tuple[list[str], list[str]]:
    """The clause's own: those that no type mentions, and the others as the goal has them."""
    context, workshop = situation.context, situation.workshop
    slot = situation.goal.slot
    # Under `...`, a hypothesis of the clause above may have become ready for a split.
    patterns = situation.pattern_variables if slot.sign == FUNCTION else []
    words = (*patterns, *(each.text for each in lex(slot.left or "")))
    own = [
        name
        for name in dict.fromkeys(words)
        if (type_ := context.get(name))
        and type_.head not in (ARROW, *situation.variables)
        and not is_sort(type_)
        and not workshop.is_projection(type_.head)
        and not _is_stuck_equation(situation, type_)
    ]
    # A function is stuck on its arguments, whereas a relation's own sides seldom need a split.
    types = (situation.target, *(context[each] for each in situation.pattern_variables))
    inner = (part for each in types for side in each.arguments for part in subterms(side))
    calls = (each for each in inner if each.arguments and not situation.is_constructor(each.head))
    order = [part.head for call in calls for part in subterms(call)]
    order += [each.head for each in subterms(situation.target)]
    mentioned = situation.mentioned
    data = [each for each in own if each in mentioned]
    data.sort(key=lambda name: order.index(name) if name in order else len(order))
    return [each for each in own if each not in mentioned], data


def _is_stuck_equation(situation: Situation, type_: Tree) -> bool:
    if type_.head != EQUALITY:
        return False
    sides = type_.arguments
    has_variable = any(e.head in situation.variables and not e.arguments for e in sides)
    return not has_variable and not all(situation.is_constructor(each.head) for each in sides)


def _split(situation: Situation, names: Sequence[str], rank: int) -> Proposal | None:
    workshop, slot = situation.workshop, situation.goal.slot
    if len(names) == 1 and is_decision(situation.context[names[0]], workshop):
        printed: list[str] | None = list(_answers(situation, names[0]))
    else:
        printed = workshop.prober.cases(workshop.goal, names)
    if not printed or len(printed) > _MOST_CLAUSES:
        return None
    if not (repaired := workshop.repaired(without_generalised("\n".join(printed)))):
        return None
    ending = f" {slot.sign} {HOLE}"
    lefts = [
        Slot(each.removesuffix(ending), slot.sign) if each.endswith(ending) else each
        for each in repaired[0].split("\n")
    ]
    goals = sum(isinstance(each, Slot) for each in lefts)
    # Taking a structure apart hides it from its lemmas, and its fields are rules already.
    opens_a_record = repaired[0].count("record {") > (slot.left or "").count("record {")
    if (
        opens_a_record
        and goals == 1
        and (set(names) & situation.mentioned or not workshop.options.local)
    ):
        return None
    are_equations = all(situation.context[each].head == EQUALITY for each in names)
    cost = _COST_OF_AN_EQUATION if are_equations else _COST + _COST_OF_RANK * rank
    # A pattern lambda cannot recurse, and a variable seldom needs a second split.
    is_deep = not set(names) <= {
        each.strip("{}").rpartition(" ")[2] for each in atoms(slot.left or "")
    }
    cost += _COST_OF_DEPTH * (goals > 1) * (is_deep + (slot.sign != FUNCTION))
    is_closed = not goals and not repaired[1]
    return Proposal(clauses(lefts, slot.sign), cost, is_checked=is_closed, imports=repaired[1])


def _answers(situation: Situation, name: str) -> Iterator[str]:
    slot = situation.goal.slot
    variable = re.compile(rf"(?<![^\s({{]){re.escape(name)}(?![^\s)}}])(?! =)")
    for pattern in answers(situation.variables):
        yield Slot(variable.sub(f"({pattern})", slot.left or ""), slot.sign).holding(HOLE)
