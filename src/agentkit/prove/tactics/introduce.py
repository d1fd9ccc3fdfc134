"""Names for the arguments of a function type, and for the hidden ones that the goal speaks of."""

from collections.abc import Iterator

from agentkit.checkers.trees import ARROW, Tree
from agentkit.drivers.agda.spelling import without_generalised
from agentkit.prove.names import name_for
from agentkit.prove.notation import unused_name
from agentkit.prove.rules import is_sort
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import FUNCTION, Proposal, Slot, pattern_lambda
from agentkit.prove.terms import heads, opened


def propose(situation: Situation) -> Iterator[Proposal]:
    slot, patterns = situation.goal.slot, " ".join(_patterns(situation))
    if slot.left is not None and slot.sign == FUNCTION:
        left = _revealed(situation) if situation.goal.parent is None else None
        if patterns or left:
            clause = Slot(f"{left or slot.left} {patterns}".strip())
            yield Proposal([clause], replaces_goal=True)
    elif patterns:
        yield Proposal(pattern_lambda(slot, [patterns]), replaces_goal=True)


def _patterns(situation: Situation) -> Iterator[str]:
    type_, taken = situation.target, set(situation.variables)
    while type_.head == ARROW:
        name = unused_name(name_for(type_), taken)
        while situation.workshop.meanings(name) and not _is_variable(situation, name):
            taken.add(name)
            name = unused_name(name_for(type_), taken)
        taken.add(name)
        yield {"visible": name, "hidden": f"{{{name}}}", "instance": "⦃ _ ⦄"}[type_.visibility]
        type_ = opened(type_, Tree(name))


def _is_variable(situation: Situation, name: str) -> bool:
    """A generalisable variable is there to be shadowed."""
    return all(each.is_a("variable") for each in situation.workshop.meanings(name))


def _revealed(situation: Situation) -> str | None:
    """The clause's left side with its hidden variables bound."""
    types = {each.name: situation.read(each.type) for each in situation.shown.context}
    mentioned = heads(situation.target).union(*map(heads, types.values()))
    names = [
        name
        for name, type_ in types.items()
        if name in situation.hidden and name in mentioned and "." not in name and not is_sort(type_)
    ]
    workshop = situation.workshop
    clauses = workshop.prober.cases(workshop.goal, names) if names else None
    if not clauses or len(clauses) != 1:
        return None
    repaired = workshop.repaired(without_generalised(clauses[0]).removesuffix(" = ?"))
    return repaired[0] if repaired and not repaired[1] else None
