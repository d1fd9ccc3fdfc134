"""How hard a lemma is, by rules on its gold proof. No person and no solver is asked."""

from collections.abc import Sequence
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration
from agentkit.index.index import Index
from agentkit.runs.benchmark import TIERS
from agentkit.search.premises import is_plumbing
from agentkit.search.propositions import Propositions

RULES = (
    "Computed from the gold proof. routine: it cites no lemma, in at most 4 lines. "
    "non-obvious: it has a local helper, cites 4 lemmas or more, or takes over 10 lines. "
    "compositional: the rest. A whole module has the tier of its hardest lemma."
)


class Proof(NamedTuple):
    lemmas: tuple[str, ...]
    """Those that it cites, without `refl`, `cong` and their like."""
    lines: int
    has_helper: bool
    strategy: str

    @property
    def tier(self) -> str:
        if self.has_helper or len(self.lemmas) >= 4 or self.lines > 10:
            return "non-obvious"
        return "compositional" if self.lemmas or self.lines > 4 else "routine"


def proof_of(index: Index, propositions: Propositions, lemma: Declaration) -> Proof:
    syntax, text = index.syntax(lemma), index.reading(lemma.module).text
    used = (index.get(index.original(each)) for each in lemma.proof_uses)
    cited = {
        each.name: None
        for each in used
        if each and each.kind in ("function", "field", "postulate") and not is_plumbing(each)
        if propositions.fixes_meaning(each)
    }
    # Each clause names the lemma once, or not at all.
    is_recursive = sum(each.target == lemma.name for each in syntax.body) > len(syntax.clauses)
    return Proof(
        lemmas=tuple(cited),
        lines=len({text.count("\n", 0, token.start) for token in syntax.body}),
        has_helper=any(each.kind == "function" for each in index.members(lemma)),
        strategy="induction" if is_recursive else "cases" if syntax.clauses[1:] else "term",
    )


def hardest(proofs: Sequence[Proof]) -> str:
    return max((each.tier for each in proofs), key=TIERS.index)
