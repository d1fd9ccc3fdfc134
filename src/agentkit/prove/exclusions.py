"""Which names a proof may not use, and why."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import unqualified
from agentkit.drivers.agda.statements import Statement, spells
from agentkit.drivers.types import Meaning
from agentkit.prove.library import Library
from agentkit.prove.obligation import Obligation, clauses_after
from agentkit.prove.options import Options
from agentkit.prove.rules import Rule, statement_of
from agentkit.runs.proof import Exclusion, Reason

_UNSAFE_PRAGMAS = {"TERMINATING", "NON_TERMINATING", "NON_COVERING", "NO_POSITIVITY_CHECK"}


class Ground(NamedTuple):
    """Something that a name rests on, and that a proof should not."""

    reason: Reason
    name: str


class Exclusions:
    """`barred` are the file's own lemmas that still have holes, and may not be used."""

    def __init__(
        self,
        obligation: Obligation,
        library: Library,
        options: Options,
        barred: Collection[str],
        meanings: Callable[[str], Sequence[Meaning]],
    ) -> None:
        self._obligation = obligation
        self._library = library
        self._names = names = options.exclude
        self._excludes_twins = options.excludes_twins
        self._barred = barred
        self._meanings = meanings
        index = library.index
        self._originals = {
            index.original(each.name) for name in names for each in index.ending_in(name)
        }
        module = index.module_at(obligation.file.path)
        own = (each for each in self._originals if index.holder_of(each) == module)
        self._own_originals = {*names, *map(unqualified, own)}
        self._own = {
            name: each
            for each in obligation.file.statements.descendants()
            for name in each.declared
            if each.start < obligation.hole.span.start and each is not obligation.signature
        }
        self._grounds: dict[str, frozenset[Ground]] = {}
        self._statements: dict[object, str] = {}
        self._twins: set[str] = set()

    def forbid_statement(self, rule: Rule) -> None:
        if self._excludes_twins:
            self._statements.setdefault(statement_of(rule), rule.name)

    def may_be_named(self, name: str) -> bool:
        return any(unqualified(name) == unqualified(each) for each in self._names)

    def as_twin(self, rule: Rule) -> Exclusion | None:
        if (original := self._statements.get(statement_of(rule))) is None:
            return None
        # A constructor or a field is no earlier proof.
        if any(each.is_a("constructor", "field") for each in self._meanings(rule.name)):
            return None
        self._twins.add(rule.name)
        return Exclusion(name=rule.name, reason="statement", because=original)

    def of(self, name: str, declaration: Declaration | None = None) -> Exclusion | None:
        """`declaration` says what a name means that is not in scope yet."""
        grounds = self._in_library(declaration) if declaration else self._rests_on(name)
        for reason, cause in sorted(grounds):
            is_allowed = reason == "hole" and cause not in self._barred
            if not is_allowed and (reason == "name" or Ground(reason, cause) not in self._stated()):
                if reason == "name" and unqualified(cause) != unqualified(name):
                    reason = "dependent"
                return Exclusion(name=name, reason=reason, because=cause)
        return None

    def open_lemmas(self, names: Collection[str]) -> set[str]:
        """The file's own, with holes, on which these rest."""
        grounds = (ground for name in names for ground in self._rests_on(name))
        return {each.name for each in grounds if each.reason == "hole"}

    def _stated(self) -> set[Ground]:
        """What the statement itself rests on is no new assumption."""
        holders = [each.head for each in self._obligation.holders if each.opening == "module"]
        signature = self._obligation.signature
        words = [
            word for each in (*holders, signature.words[1:] if signature else ()) for word in each
        ]
        return {
            ground for word in words if word.role == "name" for ground in self._rests_on(word.text)
        }

    def _rests_on(self, name: str) -> frozenset[Ground]:
        if name not in self._grounds:
            self._grounds[name] = frozenset()  # For a definition that calls itself.
            self._grounds[name] = frozenset(self._find_grounds(name))
        return self._grounds[name]

    def _find_grounds(self, name: str) -> Iterator[Ground]:
        if name in self._twins:
            yield Ground("name", name)
        if signature := self._own.get(unqualified(name)):
            meanings = self._meanings(name)
            files = {each.definition.file for each in meanings if each.definition}
            if not meanings or str(self._obligation.file.path) in files:
                yield from self._in_file(unqualified(name), signature)
                return
        for meaning in self._meanings(name) or self._meanings(f"_{name}_"):
            if declaration := self._library.declaration(meaning):
                yield from self._in_library(declaration)

    def _in_file(self, name: str, signature: Statement) -> Iterator[Ground]:
        block = signature.parent
        assert block, "Only the file itself has no parent."
        if name in self._own_originals:
            yield Ground("name", name)
        before = block.children[: block.children.index(signature)][-1:]
        pragma = {word.text for each in before if each.opening == "{-#" for word in each.words}
        is_postulated = block.parent and block.opening in ("postulate", "primitive")
        if is_postulated or pragma & _UNSAFE_PRAGMAS:
            yield Ground("assumption", name)
        later = signature.later_siblings()
        clauses = clauses_after(signature) or [each for each in later if each.defines(name)]
        words = [word for each in clauses for word in each.words]
        if any(each.role == "hole" for each in words):
            yield Ground("hole", name)
        texts = {each.text for each in words if each.role == "name"}
        operators = (each for each in self._own if "_" in each and spells(texts, each))
        for used in sorted({*texts, *operators}):
            yield from (each for each in self._rests_on(used) if each.reason != "deprecated")

    def _in_library(self, declaration: Declaration) -> Iterator[Ground]:
        library = self._library
        if "WARNING_ON_USAGE" in declaration.marks:
            yield Ground("deprecated", declaration.name)
        if self._originals:
            reached = library.dependence.reach(library.index.original(declaration.name))
            yield from (Ground("name", each) for each in reached & self._originals)
        if library.foundations.may_assume(declaration.module):
            for each in library.foundations.of(declaration).assumptions:
                if not each.inferred:
                    yield Ground("assumption", each.name)
