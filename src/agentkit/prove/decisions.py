"""`yes` and `no`. They are pattern synonyms, which Agda neither lists, types nor splits by."""

from collections.abc import Collection

from agentkit.checkers.trees import ARROW, Tree
from agentkit.prove.notation import DECISION, unused_name
from agentkit.prove.rules import Rule, rule_of
from agentkit.prove.terms import BOUND, FALSE
from agentkit.prove.workshop import Workshop

ANSWERS = ("yes", "no")


def is_decision(type_: Tree, workshop: Workshop) -> bool:
    return type_.head == DECISION and all(map(workshop.meanings, ANSWERS))


def answers(taken: Collection[str]) -> list[str]:
    """The two patterns."""
    return [f"yes {unused_name('p', taken)}", f"no {unused_name('¬p', taken)}"]


def decision_rules(workshop: Workshop) -> list[Rule]:
    if not all(map(workshop.meanings, ANSWERS)):
        return []
    claim = Tree(f"{BOUND}A")

    def rule(name: str, evidence: Tree) -> Rule:
        type_ = Tree(ARROW, (evidence, Tree(DECISION, (claim,))))
        return rule_of(name, Tree(ARROW, (Tree("Set"), type_), claim.head, "hidden"), is_local=True)

    return [rule("yes", claim), rule("no", Tree(ARROW, (claim, FALSE)))]
