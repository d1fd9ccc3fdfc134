"""An answer that checks, beside the gold: what it states, assumes and rests on."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain

from agentkit.bench.case import Case
from agentkit.checkers.declarations import Declaration, Reading
from agentkit.index.dependence import Dependence
from agentkit.review.assumptions import NewAssumptions, in_words
from agentkit.review.differences import Differences
from agentkit.review.sameness import Side
from agentkit.search.propositions import Propositions
from agentkit.search.twins import can_be_a_twin


class CheckedAnswer:
    """Each question is answered by a sentence, or by None where all is well."""

    def __init__(self, case: Case, gold: Reading, answer: Reading) -> None:
        self._case = case
        self._station = station = case.station
        self._module = answer.module
        self.imported = case.with_imports(answer.module.imports)
        library = station.index.only(case.needed | self.imported)
        self._gold, self._answer = (
            Side(library.with_module(each, case.place.file)) for each in (gold, answer)
        )
        self._names = [each.name for each in case.holes]

    def changed_statement(self) -> str | None:
        differences = Differences(self._gold, self._answer)
        for name in self._names:
            old, new = self._gold.index.get(name), self._answer.index.get(name)
            if not (old and new):
                return f"`{name}` is not declared in the {'answer' if old else 'gold solution'}."
            if name in differences.restated or not differences.same.of_statements(old, new):
                why = "".join(f": {each}" for each in differences.same.statement_notes(old, new))
                return f"The statement of `{new.short_name}` has changed{why}."
            beneath = [path[-1] for path in differences.changed_beneath(old, new)]
            if beneath := beneath or self._new_instances(new):
                return f"`{beneath[0]}` changes what the statement of `{new.short_name}` means."
        return None

    def new_assumption(self) -> str | None:
        assumptions = NewAssumptions(self._gold, self._answer, {}, ())
        for old, new in zip(self._holes(self._gold), self._holes(self._answer), strict=True):
            if found := assumptions.of(old, new):
                return f"`{new.short_name}` rests on {in_words(found[0])}."
        return None

    def restatement(self) -> str | None:
        case, index = self._case, self._station.index
        golds = self._reach(self._gold)
        originals = {*case.originals, *(each for each in case.twins if each not in golds)}
        holders = {each.module for each in map(index.get, originals) if each}
        # What the checker may have supplied is slow to follow, and seldom leads to one.
        reached = self._reach(self._answer, inferred=not holders.isdisjoint(self.imported))
        for name in reached:
            if name in originals or name.rpartition(".")[0] in originals:
                return f"It rests on `{name}`, {_kind(name in case.twins)}."
        twin = next(self._twins_among([each for each in reached if each not in golds]), None)
        return twin and f"It rests on `{twin}`, {_kind(is_twin=True)}."

    def unread_imports(self) -> list[str]:
        """Through these, what the answer rests on could not be followed."""
        missing = set(self._station.index.missing)
        return sorted(missing & self.imported - self._case.needed)

    def _holes(self, side: Side) -> list[Declaration]:
        return list(filter(None, map(side.index.get, self._names)))

    def _is_local(self, name: str) -> bool:
        return self._answer.index.holder_of(name) == self._module.name

    def _new_instances(self, hole: Declaration) -> list[str]:
        """Those that the answer declares, and that could take the place of the statement's own."""
        dependence = self._answer.dependence
        stated = set().union(*map(dependence.reach, filter(self._is_local, hole.statement_uses)))
        inferred = chain(
            dependence.inferred_in_statement(hole),
            *map(dependence.inferred, filter(self._is_local, stated)),
        )
        return [e for e in inferred if self._is_local(e) and not self._gold.index.get(e)]

    def _reach(self, side: Side, *, inferred: bool = False) -> Collection[str]:
        """All that the holes rest on, the nearest first."""
        stops = self._granted if side is self._answer else ()
        found = dict.fromkeys(self._names)
        waiting = list(found)
        for name in waiting:
            if name not in stops:
                dependence = side.dependence if self._is_local(name) else self._station.dependence
                fresh = sorted(_uses(dependence, name, inferred) - found.keys())
                found |= dict.fromkeys(fresh)
                waiting += fresh
        return found

    @cached_property
    def _granted(self) -> set[str]:
        """The lemmas that the gold cites are fair, whatever the library proves them from."""
        own = self._gold.index.module(self._module.name).declarations
        cited = {name for each in own for name in each.uses if not self._is_local(name)}
        return {self._station.index.original(each) for each in cited}

    def _twins_among(self, names: Iterable[str]) -> Iterator[str]:
        """Of the library or of the given text. The answer's own helpers are proofs in its name."""
        given = {each.name for each in self._case.given.module.declarations} - set(self._names)
        others = (each for each in names if each in given or not self._is_local(each))
        lemmas = [e for e in map(self._answer.index.get, others) if e and can_be_a_twin(e)]
        if lemmas:
            own, library = Propositions(self._answer.index), self._station.twins.propositions
            claims = set(map(own.claim, self._holes(self._answer)))
            for each in lemmas:
                if (own if each.name in given else library).claim(each) in claims:
                    yield each.name


def _uses(dependence: Dependence, name: str, inferred: bool) -> frozenset[str]:
    return dependence.named(name) | (dependence.inferred(name) if inferred else frozenset())


def _kind(is_twin: bool) -> str:
    return "which states the same" if is_twin else "the library's own proof"
