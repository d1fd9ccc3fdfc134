"""Which of a library's definitions make fair obligations, and why the others do not."""

from functools import cache

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.exercises import Exercises, Original
from agentkit.index.dependence import Dependence
from agentkit.index.index import Index
from agentkit.search.twins import Twins

# Other code depends on how these are defined, or they are on their way out.
_SPECIAL_MARKS = frozenset({"instance", "generated", "hole", "REWRITE", "WARNING_ON_USAGE"})


class Candidates:
    def __init__(self, index: Index, exercises: Exercises) -> None:
        self._index = index
        self._exercises = exercises
        self._twins = Twins(index)
        self._dependence = Dependence(index)
        self._ranks = {name: rank for rank, name in enumerate(index.entries)}
        self._beneath_statements = cache(self._reached_by_statements)
        self.propositions = self._twins.propositions
        self.twins_of = cache(self._twins.of)

    def in_module(self, module: str) -> list[Declaration]:
        """Its named functions, outside records and `where` blocks."""
        return [
            each
            for each in self._index.module(module).declarations
            if each.kind == "function" and each.parent is None
            if each.short_name != "_" and "@" not in each.name
        ]

    def original(self, module: str) -> Original:
        entry = self._index.entries[module]
        return Original(self._index.reading(module), entry.file, entry.library.options)

    def objection(self, lemma: Declaration, whole_module: bool) -> str | None:
        """Why it is left out. In a whole module, it then keeps its proof."""
        if self._index.entries[lemma.module].status in ("open", "text"):
            return "its module has holes, or was not checked"
        if lemma.assumes or _SPECIAL_MARKS.intersection(lemma.marks):
            return "an instance, a rewrite rule, generated, deprecated or unsafe"
        if not self.propositions.fixes_meaning(lemma):
            return "its type does not fix its meaning"
        if whole_module and lemma.name in self._beneath_statements(lemma.module):
            return "a statement computes with it"
        if not self._exercises.can_hide(self.original(lemma.module), lemma, not whole_module):
            return "it cannot be taken out of its module"
        earlier = [each for each in self.twins_of(lemma) if self._rank(each) < self._rank(lemma)]
        if whole_module:  # Hiding only the first of two would leave its proof in the second.
            earlier = [each for each in earlier if each.module != lemma.module]
        if earlier or self._is_a_synonym(lemma):
            return "it repeats an earlier lemma"
        return None

    def _rank(self, declaration: Declaration) -> tuple[int, int]:
        return self._ranks[declaration.module], declaration.line

    def _is_a_synonym(self, lemma: Declaration) -> bool:
        """Its proof is one other lemma's name."""
        body = self._index.syntax(lemma).body
        rest = [each for each in body if each.target != lemma.name and each.role != "symbol"]
        other = self._index.get(self._index.original(rest[0].target or "")) if rest else None
        return bool(len(rest) == 1 and other and other.kind != "constructor")

    def _reached_by_statements(self, module: str) -> set[str]:
        declarations = self._index.module(module).declarations
        own = {each.name for each in declarations}
        found = fresh = own & {name for each in declarations for name in each.statement_uses}
        while fresh := own & set().union(*map(self._dependence.named, fresh)) - found:
            found = found | fresh
        return found
