"""The operators that Agda may print at a hole, each with the fixity that it has there."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from agentkit.checkers.agda.language.trees import TypeTrees
from agentkit.checkers.agda.mixfix import Grammar, Operator
from agentkit.checkers.agda.mixfix.grammar import DEFAULT_LEVEL
from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import BLANK
from agentkit.drivers.agda.statements import imported_modules
from agentkit.index.index import Index
from agentkit.prove.obligation import SourceFile


class Fixities:
    """Of a file, and of all that it imports however far down."""

    def __init__(self, file: SourceFile, index: Index) -> None:
        self.trees = TypeTrees(index)
        direct = imported_modules(file.statements) & index.entries.keys()
        modules = direct.union(*map(index.imported_by, direct)) & index.entries.keys()
        imported = (each for name in sorted(modules) for each in self.trees.operators(name))
        self.declared = {each.name: each for each in _declared_in(file)}
        self.by_first_word: dict[str, list[Operator]] = defaultdict(list)
        for each in (*imported, *self.declared.values(), *_mentioned_in(file)):
            if each.words:
                self.by_first_word[each.words[0]].append(each)


class HoleGrammar(Grammar):
    """Libraries give `_+_` several fixities, so `declaration_of` is asked which one is meant."""

    def __init__(
        self, fixities: Fixities, declaration_of: Callable[[str], Declaration | None]
    ) -> None:
        super().__init__()
        self._fixities = fixities
        self._declaration_of = declaration_of
        self._chosen: dict[str, list[Operator]] = {}

    def starting_with(self, word: str) -> Sequence[Operator]:
        if word not in self._chosen:
            rivals = defaultdict(list)
            for each in self._fixities.by_first_word.get(word, ()):
                rivals[each.name, each.parts].append(each)
            self._chosen[word] = list(map(self._meant, rivals.values()))
        return self._chosen[word]

    def _meant(self, rivals: Sequence[Operator]) -> Operator:
        counts, name = Counter(rivals), rivals[0].name
        if len(counts) > 1 and BLANK in name:
            if own := self._fixities.declared.get(name):
                return own
            if declaration := self._declaration_of(name):
                found = self._fixities.trees.operator(declaration)
                return Operator.named(name, found.associativity, found.level)
        return max(counts, key=lambda each: (each.level != DEFAULT_LEVEL, counts[each]))


def _declared_in(file: SourceFile) -> Iterator[Operator]:
    for statement in file.statements.descendants():
        keyword, *rest = statement.words
        if keyword.text.startswith("infix") and rest and rest[0].role == "literal":
            yield from (Operator.named(e.text, keyword.text, float(rest[0].text)) for e in rest[1:])


def _mentioned_in(file: SourceFile) -> Iterable[Operator]:
    """Among them are its own without a fixity, and those that it renames."""
    return (
        Operator.named(each) for each in sorted(file.words) if BLANK in each and "." not in each
    )
