"""One goal as the tactics see it: its type and context as trees, and the rules that apply there."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from agentkit.checkers.agda.reading.lexer import lex
from agentkit.checkers.trees import ARROW, Tree, unqualified
from agentkit.drivers.agda.spelling import QUALIFIED
from agentkit.drivers.types import Form
from agentkit.drivers.types import Goal as ShownGoal
from agentkit.prove.chaining import Chainer
from agentkit.prove.decisions import decision_rules
from agentkit.prove.equations import Rewriter
from agentkit.prove.induction import induction_hypotheses
from agentkit.prove.notation import SUCCESSOR, ZERO, Writer, read
from agentkit.prove.premises import Premise, Premises
from agentkit.prove.ranking import symbols_in
from agentkit.prove.rules import Rule, RuleSet, is_sort, labels_in, rule_of, with_components
from agentkit.prove.sketch import HOLE, Goal, Proposal
from agentkit.prove.terms import (
    EQUALITY,
    Bindings,
    conclusion_of,
    heads,
    instantiated,
    is_unknown,
    subterms,
    unify,
)
from agentkit.prove.workshop import Workshop

# By effort: how many premises the matchers get, and how many terms Agda computes for them.
_PREMISES = (150, 400)
_COMPUTED = (4, 16)
# Of the needs in one chain: how many are tried by rewriting, and how much harder the first are.
_MOST_REWRITTEN, _FOR_A_FIRST_NEED = 150, 4
_MOST_QUALIFIED = 9
_MOST_CHECKS = 4
_MOST_UNSURE = 2
_NUMERAL = re.compile(rf"[^\s(]+\.(?:{ZERO}|{SUCCESSOR})(?![^\s)])")


class Situation:
    """It lasts for one round of tactics."""

    def __init__(
        self,
        workshop: Workshop,
        premises: Premises,
        goal: Goal,
        shown: ShownGoal,
        known: Sequence[Rule] = (),
    ) -> None:
        """`known` are further rules, which come last."""
        self._known = known
        self.workshop = workshop
        self.premises = premises
        self.goal = goal
        self.shown = shown
        self.is_thorough = goal.effort > 0
        self.variables = [each.name for each in shown.context]
        self.hidden = {each.name for each in shown.context if not each.in_scope}
        self._computed: dict[Tree, Tree] = {}
        self._numerals = {unqualified(each): each for each in _NUMERAL.findall(shown.type)}

    def as_written(self, lemmas: Form) -> "Situation | None":
        """With its definitions left folded. None where that only leaves steps of computation."""
        if symbols_in(self.goal.type) <= symbols_in(self.shown.type) | {ZERO, SUCCESSOR}:
            return None
        shown = self.workshop.prober.goal(self.workshop.goal, "Instantiated")
        premises = self.premises.in_form(lemmas)
        return shown and Situation(self.workshop, premises, self.goal, shown, self.rules.all)

    def read(self, text: str) -> Tree:
        return read(text, self.workshop.grammar, self.variables)

    @cached_property
    def target(self) -> Tree:
        return self.read(self.shown.type)

    @cached_property
    def context(self) -> dict[str, Tree]:
        """The type of each variable that the goal can name."""
        return {each.name: self.read(each.type) for each in self.shown.context if each.in_scope}

    @cached_property
    def mentioned(self) -> set[str]:
        """The names in the goal, and in the types of its variables."""
        return heads(self.target).union(*map(heads, self.context.values()))

    @cached_property
    def pattern_variables(self) -> list[str]:
        """Those that the definition's clause binds, as against its modules."""
        words = (
            each.text for each in lex(f"{self.goal.patterns or ''} {self.goal.slot.left or ''}")
        )
        return [each for each in dict.fromkeys(words) if each in self.context]

    @cached_property
    def symbols(self) -> frozenset[str]:
        types = (each.type for each in self.shown.context if each.name in self.pattern_variables)
        return symbols_in(" ".join([self.shown.type, *types]))

    @cached_property
    def writer(self) -> Writer:
        has_literals = all("Fin" not in each.type for each in self.shown.context)
        return Writer(self._spelling, self.variables, has_literals and "Fin" not in self.shown.type)

    @cached_property
    def lemmas(self) -> list[Premise]:
        """The best first."""
        self.premises.unfolds_far |= self._unfolds_far
        self.premises.gather(self.symbols)
        if self.is_thorough:
            self.premises.widen(self.symbols)
        expected, self.premises.expected = self.premises.expected, []
        self.premises.ask_for(expected)
        ranked = self.premises.ranked(self.symbols, _PREMISES[self.is_thorough])
        return [each for each in ranked if each.name not in self.context]

    @property
    def _unfolds_far(self) -> bool:
        types = (self.shown.type, *(each.type for each in self.shown.context))
        return any(len(QUALIFIED.findall(each)) > _MOST_QUALIFIED for each in types)

    @cached_property
    def facts(self) -> list[Rule]:
        """The hypotheses, each taken whole, the latest first."""
        return [
            Rule(name, Tree(name), type_, is_local=True)
            for name, type_ in reversed(self.context.items())
            if not is_sort(type_)
        ]

    @cached_property
    def rules(self) -> RuleSet:
        lemmas = list(filter(self._has_a_subject, self.premises.rules(self.lemmas)))
        lemmas.sort(key=lambda each: unqualified(each.name) != "refl")
        labels = labels_in(" ".join(each.type for each in self.shown.context))
        local = [rule_of(each.name, each.conclusion, labels, is_local=True) for each in self.facts]
        fields = self._fields_of(local)
        if own := self.premises.own:
            local += induction_hypotheses(own.rule, self.goal.patterns, self.context, self.workshop)
            local += [replace(own.rule, is_local=True)] * self.goal.is_guarded
        local, fields = (
            [part for rule in rules for part in with_components(rule, self.premises.projections)]
            for rules in (local, fields)
        )
        # A field that the file has opened is among the lemmas too, and reads better there.
        return RuleSet(
            [
                *local,
                *decision_rules(self.workshop),
                *lemmas,
                *fields,
                *self._members(),
                *self._known,
            ]
        )

    @cached_property
    def rewriter(self) -> Rewriter:
        plain = (each for each in self.rules.all if each.is_local and not each.parameters)
        return Rewriter(self.rules, [*self.facts, *plain], self.workshop.account.tick)

    def chainer(self, terms_for_a_need: int = 0) -> Chainer:
        rewritten: dict[Tree, Tree | None] = {}

        def by_rewriting(need: Tree, depth: int) -> Tree | None:
            if need not in rewritten and terms_for_a_need and len(rewritten) < _MOST_REWRITTEN:
                terms = terms_for_a_need * (_FOR_A_FIRST_NEED if depth <= 2 else 1)
                rewritten[need] = next(self.rewriter.proofs(need, terms), None)
            return rewritten.get(need)

        return Chainer(
            self.rules,
            self.facts,
            projections=self.premises.projections,
            is_constructor=self.is_constructor,
            match=self.match,
            by_rewriting=by_rewriting,
            tick=self.workshop.account.tick,
        )

    def match(self, rule: Rule, goal: Tree) -> Bindings | None:
        """Trees have no types, so this keeps a lemma about `Fin` from a goal about `ℕ`."""
        found = unify(rule.conclusion, goal, {})
        for each in rule.parameters if found else ():
            wanted = self._data_type(each.type)
            value = wanted and (found or {}).get(each.variable)
            if value and self._data_type_of(value) not in (wanted, None):
                return None
        return found

    def _data_type_of(self, term: Tree) -> str | None:
        if term.head == SUCCESSOR and term.arguments:
            return self._data_type_of(term.arguments[0])
        type_ = self.context.get(term.head) or self.premises.type_of(term.head)
        is_overloaded = not type_ or term.head == ZERO or self.is_constructor(term.head)
        return self._data_type(conclusion_of(type_)) if type_ and not is_overloaded else None

    def _data_type(self, type_: Tree) -> str | None:
        head = type_.head
        is_named = not (head.startswith("@") or head == ARROW or head in self.variables)
        return self.workshop.data_type(head) if is_named else None

    def is_constructor(self, head: str) -> bool:
        if head in self.variables or head.startswith("@"):
            return False
        return head in (ZERO, SUCCESSOR) or self.workshop.is_constructor(head)

    def computed(self, term: Tree) -> Tree:
        """Its normal form, for the first few in which a function meets a constructor."""
        if term not in self._computed:
            has_redex = any(
                any(self.is_constructor(each.head) for each in part.arguments)
                and not self.is_constructor(part.head)
                for part in subterms(term)
            )
            if len(self._computed) >= _COMPUTED[self.is_thorough] or not has_redex:
                return term
            text = self.writer.term(term)
            is_whole = "_" not in re.split(r"[\s()]", text)
            normal = is_whole and self.workshop.prober.normal_form(self.workshop.goal, text)
            self._computed[term] = self.read(normal) if normal else term
        return self._computed[term]

    def closings(self, proofs: Iterable[Tree]) -> Iterator[Proposal]:
        """The first that Agda accepts: without hidden arguments if it can, and else with them."""
        spellings = ([self.writer.term(e), self.writer.term(e, hidden=True)] for e in proofs)
        return self.checked(spellings)

    def checked(self, spellings: Iterable[list[str]]) -> Iterator[Proposal]:
        """Each item has the ways to write one term, the plainest first."""
        workshop, unsure = self.workshop, list[str]()
        for texts in islice(filter(self._is_worth_a_check, spellings), _MOST_CHECKS):
            doubtful = []
            for text in dict.fromkeys(texts):
                lead = workshop.prober.check(workshop.goal, text)
                if lead == "fits":
                    # The fuller spelling stands by, since a check misses unsolved hidden arguments.
                    for each in dict.fromkeys(texts[texts.index(text) :]):
                        yield Proposal([self.goal.slot.holding(each)], is_checked=each == text)
                    return
                if lead == "no":
                    workshop.account.note(self.goal.number, "check", "rejected", text)
                    break
                doubtful.append(text)
            # Where Agda can show the term, the fuller spelling has the better chance.
            unsure += doubtful[-1:] if workshop.prober.shows_terms else doubtful
        yield from (Proposal([self.goal.slot.holding(e)], 0.4) for e in unsure[:_MOST_UNSURE])

    def with_holes(self, rule: Rule, bindings: Bindings) -> str:
        """The rule's term, with a hole for each of its needs."""
        holes = {each.variable: Tree(HOLE) for each in rule.needs if each.variable not in bindings}
        return self.writer.term(instantiated(rule.term, {**bindings, **holes}))

    def may_write(self, text: str) -> bool:
        workshop = self.workshop
        names = workshop.names_in(text, self.variables)
        lemmas = [each for each in names if each in workshop.account.in_scope]
        workshop.account.proposed.update(dict.fromkeys(lemmas))
        return all(map(workshop.meanings, lemmas)) and all(map(workshop.allows, names))

    def _is_worth_a_check(self, texts: list[str]) -> bool:
        is_new = texts[0] not in self.goal.tried
        self.goal.tried.add(texts[0])
        return is_new and texts[0] != "_" and self.may_write(texts[0])

    def _spelling(self, head: str) -> str | None:
        if head in self.variables:
            return head if head in self.context else None
        return (
            head
            if head.isdigit() or head == HOLE
            else self.workshop.spelling(self._numerals.get(head, head))
        )

    def _has_a_subject(self, rule: Rule) -> bool:
        """Trees have no types, so `x ≡ y` for the values of one type would fit any equation."""
        if rule.conclusion.head != EQUALITY:
            return True
        sides = {each.head for each in rule.conclusion.arguments if not each.arguments}
        kinds = (each.type for each in rule.parameters if each.variable in sides)
        return all(is_unknown(each) or each.head in self._kinds for each in kinds)

    @cached_property
    def _kinds(self) -> set[str]:
        """The heads of the types of what the goal and its hypotheses speak of."""
        names = self.mentioned
        types = [self.read(each.type) for each in self.shown.context if each.name in names]
        types += filter(None, map(self.premises.type_of, sorted(names)))
        spines = (part for each in (*types, self.target) for part in each.walk() if part.binds)
        return {conclusion_of(e).head for e in (*types, *(e.arguments[0] for e in spines))}

    def _members(self) -> Iterator[Rule]:
        """Of the goal's own type, or of the record whose relation it is about."""
        head = conclusion_of(self.target).head
        for module in filter(None, (head, head.rpartition(".")[0])):
            spelling = module not in self.variables and self.workshop.spelling(module)
            if spelling and spelling not in self.workshop.library.qualifiers.values():
                rules = (each.rule for each in self.premises.members(spelling))
                yield from (each for each in rules if each.conclusion.head == head)

    def _fields_of(self, hypotheses: list[Rule]) -> list[Rule]:
        """All that a hypothesis of a record type offers."""
        fields = []
        for each in hypotheses:
            type_ = each.conclusion
            is_named = not is_unknown(type_) and type_.head not in (ARROW, *self.variables)
            module = is_named and not each.parameters and self.workshop.spelling(type_.head)
            for member in self.premises.members(module) if module else ():
                rule = member.rule
                record = next((e for e in rule.parameters if e.is_visible), None)
                found = record and unify(record.type, type_, {record.variable: each.term})
                if found and not is_sort(member.tree) and rule.conclusion.head != type_.head:
                    fields.append(rule.specialised(found))
        return fields
