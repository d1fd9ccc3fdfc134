"""Names for the variables that a proof introduces, in the style of Agda's libraries."""

from agentkit.checkers.trees import ARROW, Tree, unqualified
from agentkit.prove.terms import BOUND, EQUALITY, FALSE, LOCAL, conclusion_of

_BY_TYPE = {"ℕ": "n", "Nat": "n", "List": "xs", "Vec": "xs", "Bool": "b", "Fin": "i", "Dec": "d"}


def name_for(arrow: Tree) -> str:
    """The name that the type gives its argument; else such as `m≤n` for a proof of `m ≤ n`."""
    own, domain = arrow.binds.removeprefix(BOUND), arrow.arguments[0]
    if own and "." not in own:
        return own.rstrip("₀₁₂₃₄₅₆₇₈₉") or own
    if domain.head == ARROW:
        result = conclusion_of(domain)
        return "¬p" if result == FALSE else "h" if result.arguments else "f"
    head = unqualified(domain.head)
    operands = [_plain(each) for each in domain.arguments]
    is_infix = head.count("_") == len(operands) == 2 and head[0] == head[-1] == "_"
    if is_infix and all(operands) and head not in ("_×_", "_⊎_"):
        return head.strip("_").join(operands)
    if head == EQUALITY:
        return "eq"
    return _BY_TYPE.get(head, "p" if domain.arguments else "x")


def _plain(tree: Tree) -> str:
    name = tree.head.removeprefix(BOUND).removeprefix(LOCAL).partition(".")[0]
    return name if not tree.arguments and name.isalnum() and len(name) <= 2 else ""
