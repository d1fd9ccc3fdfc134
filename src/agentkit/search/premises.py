"""Which declarations are worth offering for a goal."""

import re

from agentkit.checkers.declarations import Declaration
from agentkit.search.patterns.matching import SYMMETRIC, conclusions, same
from agentkit.search.patterns.shape import Shape

_PLUMBING_MODULES = re.compile(r"Reasoning|^(?:Function\.Base|Level)$|^Agda\.")
_PLUMBING = re.compile(
    r"refl|sym|trans|cong₂?|subst₂?|reflexive|proj[₁₂]|fst|snd|begin.*|step-.*|_∎|⊥-elim"
    r"|contradiction"
)
_TRUSTED = re.compile(r"(?:prim)?[Tt]rustMe")
_UNCHECKED_MARKS = frozenset({"TERMINATING", "NON_TERMINATING", "NON_COVERING", "hole"})


def is_plumbing(declaration: Declaration) -> bool:
    """Nearly every proof uses these, so that nobody needs to search for one."""
    return bool(
        _PLUMBING_MODULES.search(declaration.module) or _PLUMBING.fullmatch(declaration.short_name)
    )


def proves_anything(declaration: Declaration, shape: Shape) -> bool:
    """`trustMe`, or what claims without proof any type, any equation or the empty type."""
    if _TRUSTED.fullmatch(declaration.short_name):
        return True
    is_assumed = declaration.kind in ("postulate", "primitive")
    unproved = is_assumed or not _UNCHECKED_MARKS.isdisjoint(declaration.marks)
    # Where nothing is assumed, a field or a module parameter would have to supply such a type.
    if not unproved and declaration.kind != "function":
        return False
    for arrows, conclusion in conclusions(shape):
        hypotheses = [each.arguments[0] for each in arrows if _is_hypothesis(each)]
        if unproved and _is_arbitrary(conclusion, hypotheses):
            return True
        if not unproved and _is_free(conclusion, arrows):
            return True
    return False


def _is_hypothesis(arrow: Shape) -> bool:
    return not arrow.role and not arrow.arguments[0].head.startswith(("Set", "Type", "Level"))


def _is_arbitrary(conclusion: Shape, hypotheses: list[Shape]) -> bool:
    """No hypothesis ties the conclusion down. `A → B` is arbitrary, and `A → A` is not."""
    mentioned = {part.head for each in hypotheses for part in each.parts()}
    if conclusion.role == "variable" and not conclusion.arguments:
        return conclusion.head not in mentioned
    if conclusion.head in SYMMETRIC and len(sides := conclusion.arguments) == 2:
        are_free = all(each.role == "variable" and each.size == 1 for each in sides)
        return are_free and not same(*sides) and not mentioned & {each.head for each in sides}
    return conclusion.head == "⊥" and not hypotheses


def _is_free(conclusion: Shape, arrows: tuple[Shape, ...]) -> bool:
    """`{A : Set} → A` has no honest definition, so one that has this type hides a postulate."""
    domains = [each.arguments[0] for each in arrows]
    return (
        conclusion.role == "variable"
        and not conclusion.arguments
        and all(
            each.head.startswith(("Set", "Level", "_")) and each.head != "Setoid"
            for each in domains
        )
        and all(each.binds or each.role for each in arrows)
        and any(each.head.startswith("Set") for each in domains)
    )
