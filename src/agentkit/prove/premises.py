"""The lemmas that a hole can name, with their types as Agda unfolds them.

Asking for one name's type costs about as much as asking for a whole module's. So whole scopes are
listed where Agda can, and only the best of the other names are asked for one by one.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from agentkit.checkers.agda.mixfix import Grammar
from agentkit.checkers.declarations import spelled
from agentkit.checkers.trees import Tree, unqualified
from agentkit.drivers.agda.statements import Statement
from agentkit.drivers.types import Binding, Form
from agentkit.prove.notation import read, with_one_name_each
from agentkit.prove.ranking import Rarity, symbols_in, words_in
from agentkit.prove.rules import (
    Rule,
    generalised,
    is_sort,
    labels_in,
    rule_of,
    statement_of,
    with_components,
)
from agentkit.prove.workshop import Workshop
from agentkit.search.words import name_words

_PLUMBING = ("refl", "sym", "trans", "cong", "proj₁", "proj₂", "⊥-elim", "contradiction")
_LAW = re.compile(r"(?:\S{1,2}-)?(?:refl|reflexive|sym|trans|cong)[ˡʳ₁₂]?")
_LONGEST_TYPE = 2500
_NESTED_NAMES, _FURTHER_NESTED_NAMES, _SHARE_ASKED_AGAIN = 45, 6, 4
_QUALIFIED_MODULES, _ALIASES = 2, 4
# For a lemma that the file names itself, and for each word of its name that the hole's name has.
_MENTIONED, _ALIKE = 2.0, 0.7


@dataclass(eq=False)
class Premise:
    name: str
    type: str
    grammar: Grammar

    def retype(self, type_: str) -> None:
        self.type = type_
        for derived in ("symbols", "tree", "rule"):
            vars(self).pop(derived, None)

    @cached_property
    def symbols(self) -> frozenset[str]:
        return symbols_in(self.type)

    @cached_property
    def tree(self) -> Tree:
        return read(with_one_name_each(self.type), self.grammar)

    @cached_property
    def rule(self) -> Rule:
        return rule_of(self.name, generalised(self.tree), labels_in(self.type))


class Premises:
    def __init__(self, workshop: Workshop, form: Form = "Normalised") -> None:
        self._form = form
        self._workshop = workshop
        self._pool: dict[str, Premise] = {}
        self._others: dict[Form, Premises] = {}
        self._contents: dict[str, list[Premise]] = {}
        self._components: dict[Premise, list[Rule]] = {}
        self._own_words = set(name_words(workshop.obligation.name))
        self.own: Premise | None = None
        """The definition that is being proved."""
        self.expected: list[str] = []
        """Names that the next load brings into scope."""
        self._provisional: set[Premise] = set()
        """To be asked for again, if they rank well. Some are not unfolded yet. In others, the top
        level prints `(S Setoid.≈ x) y` for what a goal shows as `x ≈ y`."""
        self._unasked: dict[str, frozenset[str]] = {}
        """Names of the blocks around the hole, with their symbols as written."""
        self.unfolds_far = False
        """Whether the goal's normal form is so long that a whole scope's would take too long."""
        self._is_gathered = False
        self._is_widened = False

    def in_form(self, form: Form) -> "Premises":
        """The same lemmas, with more or less of their types unfolded."""
        if form not in self._others:
            self._others[form] = Premises(self._workshop, form)
        return self._others[form]

    @cached_property
    def projections(self) -> list[str]:
        pair = [name for each in ("proj₁", "proj₂") if (name := self.spelling(each))]
        return pair if len(pair) == 2 else []

    def spelling(self, plumbing: str) -> str | None:
        names = (name for name in self._pool if unqualified(name) == plumbing)
        return min(names, key=len, default=None)

    def type_of(self, name: str) -> Tree | None:
        return self._pool[name].tree if name in self._pool else None

    def gather(self, wanted: frozenset[str]) -> None:
        """Those that need no qualifier, and the plumbing wherever it is."""
        if self._is_gathered:
            self._ask_for_nested(wanted, _FURTHER_NESTED_NAMES)
            return
        self._is_gathered = True
        workshop = self._workshop
        name = workshop.obligation.name
        if type_ := workshop.obligation.signature and workshop.type_of(name, self._form):
            self.own = Premise(name, type_, workshop.grammar)
            workshop.exclusions.forbid_statement(self.own.rule)
        nested = dict(self._nested_names())
        self._list_top_level({*nested, *workshop.obligation.unusable_names()})
        self._unasked = {name: symbols_in(type_) for name, type_ in nested.items()}
        self._ask_for_nested(wanted, _NESTED_NAMES)
        if not workshop.options.local:
            self.ask_for(self._qualified_plumbing())
            for module in workshop.obligation.module_aliases()[-_ALIASES:]:
                self.add(Binding(each.name, each.type) for each in self.members(module))

    def _ask_for_nested(self, wanted: frozenset[str], count: int) -> None:
        symbols, rarity = self._unasked, Rarity(self._unasked.values())
        best = sorted(symbols, key=lambda e: -self._score(e, rarity.likeness(symbols[e], wanted)))
        best.sort(key=lambda name: not _is_a_law(name))
        self._unasked = {name: symbols[name] for name in best[count:]}
        self.ask_for(best[:count])

    def _list_top_level(self, left_out: set[str]) -> None:
        prober = self._workshop.prober
        is_affordable = not (self.unfolds_far and self._form == "Normalised")
        unfolded = prober.top_level_names(self._form) if is_affordable else None
        listed = prober.top_level_names("Instantiated") if unfolded is None else unfolded
        self.add(each for each in listed or () if each.name not in left_out)
        parameters = self._workshop.obligation.file.parameters
        self._provisional = {
            each
            for each in self._pool.values()
            if unfolded is None or parameters.intersection(words_in(each.type))
        }

    def widen(self, wanted: frozenset[str]) -> None:
        """With all of the imported modules that have the most to say of the goal."""
        workshop, library = self._workshop, self._workshop.library
        if self._is_widened or self.unfolds_far or workshop.options.local:
            return
        self._is_widened = True
        lemmas = {
            module: [
                symbols_in(each.type)
                for each in library.index.module(module).declarations
                if each.kind == "function" and each.short_name not in self._pool and not each.local
            ]
            for module in library.qualifiers
        }
        rarity = Rarity(each for symbols in lemmas.values() for each in symbols)
        scores = {
            module: sum(sorted(max(rarity.likeness(each, wanted), 0) for each in symbols)[-8:])
            for module, symbols in lemmas.items()
        }
        for module in sorted(scores, key=lambda each: -scores[each])[:_QUALIFIED_MODULES]:
            if scores[module] > 0:
                members = self.members(library.qualifiers[module])
                self.add(Binding(e.name, e.type) for e in members if not self._is_known(e))

    def members(self, module: str) -> list[Premise]:
        """Of a module, a record or a data type, by their qualified names."""
        if module not in self._contents:
            workshop = self._workshop
            self._contents[module] = [
                Premise(f"{module}.{name}", type_, workshop.grammar)
                for name, type_, _ in workshop.contents(module, self._form)
                if len(type_) <= _LONGEST_TYPE
            ]
        return self._contents[module]

    def ask_for(self, names: Iterable[str]) -> None:
        workshop = self._workshop
        types = ((e, workshop.type_of(e, self._form)) for e in names if workshop.is_value(e))
        self.add(Binding(name, type_) for name, type_ in types if type_)

    def add(self, bindings: Iterable[Binding]) -> None:
        workshop = self._workshop
        for name, type_, _ in bindings:
            if name in ("_", workshop.obligation.name) or len(type_) > _LONGEST_TYPE:
                continue
            premise = Premise(name, type_, workshop.grammar)
            if workshop.exclusions.may_be_named(name) and not workshop.allows(name):
                workshop.exclusions.forbid_statement(premise.rule)
            else:
                # Constructors may share a name.
                self._pool[name if name not in self._pool else f"{name} {type_}"] = premise
                workshop.account.in_scope.add(name)

    def ranked(self, wanted: frozenset[str], count: int) -> list[Premise]:
        """The best first, and then any plumbing that is not among them."""
        pool = self._by_score(wanted)
        laws = [each for each in pool if _is_a_law(each.name)]
        doubtful = [each for each in pool[:count] if each in self._provisional]
        for each in (*doubtful[: count // _SHARE_ASKED_AGAIN], *laws):
            if each in self._provisional:
                self._ask_again(each)
        best = [each for each in pool if each not in self._provisional]
        plumbing = [
            each for each in best[count:] if unqualified(each.name) in _PLUMBING or each in laws
        ]
        return [each for each in (*best[:count], *plumbing) if self._is_usable(each)]

    def _ask_again(self, premise: Premise) -> None:
        workshop = self._workshop
        if workshop.is_value(premise.name) and (
            type_ := workshop.type_of(premise.name, self._form)
        ):
            premise.retype(type_)
        self._provisional.remove(premise)

    def promising(self, wanted: frozenset[str], count: int) -> list[Premise]:
        """For a person to try. It asks Agda nothing, and so works once the time is up."""
        lemmas = (e for e in self._by_score(wanted) if e.symbols & wanted and not is_sort(e.tree))
        specific = (e for e in lemmas if e.rule.conclusion.arguments and e.symbols - {"≡"})
        return list(islice(specific, count))

    def plainest_type(self, premise: Premise) -> str:
        """The shortest of the forms in which Agda has shown it."""
        shown = (each._pool.get(premise.name, premise) for each in (self, *self._others.values()))
        return min((each.type for each in shown), key=len)

    def rules(self, premises: Sequence[Premise]) -> Iterator[Rule]:
        for each in premises:
            if each not in self._components:
                self._components[each] = list(with_components(each.rule, self.projections))
            yield from self._components[each]

    def restated(self, names: Iterable[str]) -> str | None:
        """One of these whose statement is the definition's own."""
        used = (self._pool[each] for each in names if each in self._pool)
        own = self.own and statement_of(self.own.rule)
        return next((each.name for each in used if statement_of(each.rule) == own), None)

    def _by_score(self, wanted: frozenset[str]) -> list[Premise]:
        pool = [e for e in self._pool.values() if e.name not in self._workshop.account.excluded]
        rarity = Rarity(each.symbols for each in pool)
        return sorted(pool, key=lambda e: -self._score(e.name, rarity.likeness(e.symbols, wanted)))

    def _is_usable(self, premise: Premise) -> bool:
        self._workshop.account.tick()
        if twin := self._workshop.exclusions.as_twin(premise.rule):
            self._workshop.account.excluded[premise.name] = twin
        return not (twin or is_sort(premise.tree))

    def _is_known(self, member: Premise) -> bool:
        short = self._pool.get(unqualified(member.name))
        return member.name in self._pool or bool(short and short.symbols == member.symbols)

    def _score(self, name: str, likeness: float) -> float:
        alike = len(self._own_words.intersection(name_words(unqualified(name))))
        return (
            likeness + _MENTIONED * (name in self._workshop.obligation.file.words) + _ALIKE * alike
        )

    def _qualified_plumbing(self) -> Iterator[str]:
        """`trans`, where the file has imported its module but not opened that name."""
        workshop = self._workshop
        qualifiers = sorted(workshop.library.qualifiers.values(), key=len)
        for name in _PLUMBING:
            own = self._pool.get(name)
            if own is None or (_LAW.fullmatch(name) and "≡" not in own.symbols):
                spellings = (f"{qualifier}.{name}" for qualifier in qualifiers)
                yield from islice(filter(workshop.is_value, spellings), 1)

    def _nested_names(self) -> Iterator[tuple[str, str]]:
        """Those of the blocks around the hole, each with a type that will do for ranking."""
        obligation = self._workshop.obligation
        for holder in obligation.holders:
            if holder.children and holder.children[0] in obligation.file.body:
                continue
            for each in holder.children:
                if each.start < obligation.hole.span.start or holder is obligation.statement:
                    yield from self._brought_by(each)

    def _brought_by(self, statement: Statement) -> Iterator[tuple[str, str]]:
        words = [each.text for each in statement.words]
        for name in statement.declared:
            yield name, spelled(statement.words[1:])
        if statement.opening in ("private", "abstract", "instance", "postulate", "field", "data"):
            for each in statement.children:
                yield from self._brought_by(each)
        elif statement.opening == "open" and len(words) > 1:
            module = words[2 if words[1] in ("import", "module") else 1]
            types = {name: type_ for name, type_, _ in self._workshop.contents(module, "AsIs")}
            renamed = {words[n + 1]: words[n - 1] for n, e in enumerate(words[:-1]) if e == "to"}
            yield from ((new, types.get(old, "")) for new, old in renamed.items())
            yield from (e for e in types.items() if "using" not in words or e[0] in words)
        elif words[:2] == ["module", "_"]:
            for each in statement.children:
                yield from self._brought_by(each)


def _is_a_law(name: str) -> bool:
    """Chains of steps are built from these, though their types say little of any goal."""
    return bool(_LAW.fullmatch(name))
