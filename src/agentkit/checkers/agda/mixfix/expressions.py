"""Reads the fixed part of Agda's grammar: arrows, binders, lambdas, `let` and hidden arguments."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from agentkit.checkers.agda.mixfix.grammar import DEFAULT_LEVEL, Grammar, Operator
from agentkit.checkers.agda.mixfix.operators import Item, readings_of
from agentkit.checkers.agda.mixfix.tokens import (
    Token,
    Unreadable,
    joined,
    position_of,
    tokenize,
    words_in,
)
from agentkit.checkers.trees import ARROW, BLANK, EITHER, HIDDEN, LAMBDA, LET, Tree, Visibility

_VISIBILITIES: dict[str, Visibility] = {"{": "hidden", "⦃": "instance"}
# Each of these takes all that follows it.
_KEYWORDS = ("λ", "∀", "let")
# Backtracking over a longer run, such as a table of numbers, would cost more than it finds.
_LONGEST_RUN = 120


class _Binder(NamedTuple):
    name: str
    type: Tree
    visibility: Visibility


def parse_type(text: str, grammar: Grammar, variables: Iterable[str] = ()) -> Tree:
    """The likeliest reading. What cannot be read becomes a leaf that holds its text.

    `variables` are bound around the text, and may be operators.
    """
    try:
        return _Reader(grammar, variables, lambda _: True, strict=False).expression(
            tokenize(text), 0
        )
    except (Unreadable, RecursionError):
        return Tree(" ".join(text.split()) or BLANK)


def parse_pattern(
    text: str, grammar: Grammar, is_name: Callable[[str], bool] = lambda _: False
) -> Tree:
    """Every reading, under `EITHER` where there are several. Raises `Unreadable`.

    `is_name` knows the words that are names as well as parts of operators, as `⊥` is.
    """
    return _Reader(grammar, (), is_name, strict=True).expression(tokenize(text), 0)


def read_syntax(
    line: str, associativity: str = "infix", level: float = DEFAULT_LEVEL
) -> Operator | None:
    """The operator of a declaration such as `syntax ∃-syntax (λ x → B) = ∃[ x ] B`."""
    left, _, right = " ".join(line.split()).removeprefix("syntax ").partition(" = ")
    meaning = parse_type(left, Grammar())
    variables = {each.binds or each.head for tree in meaning.arguments for each in tree.walk()}
    words = right.split()
    parts = tuple(BLANK if word in variables else word for word in words)
    operands = tuple(word for word in words if word in variables)
    operator = Operator(meaning.head, parts, associativity, level, operands, meaning)
    return operator if operands and operator.words else None


class _Reader:
    def __init__(
        self,
        grammar: Grammar,
        variables: Iterable[str],
        is_name: Callable[[str], bool],
        strict: bool,
    ) -> None:
        self._is_name = is_name
        self._grammar = Grammar(map(Operator.named, variables), outer=grammar)
        self._strict = strict

    def expression(self, tokens: list[Token], offset: int) -> Tree:
        """`offset` is where to point if there are no tokens."""
        if not tokens:
            raise Unreadable("a term is missing here", offset)
        if tokens[0].text == "let":
            return self._let(tokens)
        if tokens[0].text in _KEYWORDS:
            return self._abstraction(tokens)
        at = next((n for n, each in enumerate(tokens) if each.text in (ARROW, *_KEYWORDS)), None)
        if at is None or tokens[at].text != ARROW:
            return self._application(tokens)
        if at == 0:
            raise Unreadable("a term is missing before this `→`", tokens[0].offset)
        if all(map(_is_typed_binder, tokens[:at])):
            binders = list(self._binders(tokens[:at]))
        else:
            binders = [self._domain(tokens[:at])]
        return _bound(ARROW, binders, self.expression(tokens[at + 1 :], tokens[at].offset + 1))

    def _let(self, tokens: list[Token]) -> Tree:
        depth = 0
        for n, token in enumerate(tokens):
            depth += (token.text == "let") - (token.text == "in")
            if depth == 0:
                body = self.expression(tokens[n + 1 :], token.offset + 2)
                return Tree(LET, (body,), joined(tokens[1:n]))
        raise Unreadable("this `let` has no `in`", tokens[0].offset)

    def _abstraction(self, tokens: list[Token]) -> Tree:
        keyword, at = tokens[0], position_of(ARROW, tokens)
        if keyword.text == "λ" and (at is None or tokens[1].text == "where") and not self._strict:
            return Tree(joined(tokens))  # It matches on its argument.
        if at is None:
            raise Unreadable(f"this `{keyword.text}` has no `→`", keyword.offset)
        binders = list(self._binders(tokens[1:at]))
        body = self.expression(tokens[at + 1 :], tokens[at].offset + 1)
        return _bound(LAMBDA if keyword.text == "λ" else ARROW, binders, body)

    def _binders(self, tokens: list[Token]) -> Iterator[_Binder]:
        for token in tokens:
            if _opens_a_module(token):
                continue
            inside = [token] if token.inside is None else token.inside
            colon = position_of(":", inside)
            kind = Tree(BLANK)
            if colon is not None:
                kind = self.expression(inside[colon + 1 :], inside[colon].offset + 1)
            elif token.text == "(" and position_of(",", inside):
                inside = [token]  # A pair that is taken apart is one argument.
            names = inside[:colon]
            for name in names[2:] if position_of("=", names) == 1 else names:  # `{label = x : A}`
                for word in words_in([name]):
                    if word.text != ",":
                        self._grammar.add(Operator.named(word.text))
                spelled = name.text if name.inside is None else BLANK
                yield _Binder(spelled, kind, _VISIBILITIES.get(token.text, "visible"))

    def _domain(self, tokens: list[Token]) -> _Binder:
        first = tokens[0]
        if len(tokens) == 1 and first.text in _VISIBILITIES:
            kind = self.expression(first.inside or [], first.offset + 1)
            return _Binder("", kind, _VISIBILITIES[first.text])
        return _Binder("", self._application(tokens), "visible")

    def _application(self, tokens: list[Token]) -> Tree:
        items = list(self._items(tokens))
        if len(items) == 1 and isinstance(items[0], Tree):
            return items[0]
        for is_name in (lambda _: False, self._is_name):
            if len(items) <= _LONGEST_RUN and (
                readings := readings_of(items, self._grammar, is_name)
            ):
                ambiguous = self._strict and len(readings) > 1
                return Tree(EITHER, tuple(readings)) if ambiguous else readings[0]
        if self._strict:
            raise self._fault_in(tokens)
        return Tree(joined(tokens))

    def _items(self, tokens: list[Token]) -> Iterator[Item]:
        for n, token in enumerate(tokens):
            if token.text in _KEYWORDS:
                yield self.expression(tokens[n:], token.offset)
                return
            if token.inside is None:
                yield token.text
            elif token.text == "(":
                yield self.expression(token.inside, token.offset + 1)
            elif n and tokens[n - 1].text == "record":
                yield Tree(str(token))
            else:
                yield self._hidden_argument(token.inside, token)

    def _hidden_argument(self, inside: list[Token], group: Token) -> Tree:
        label = inside[0].text if position_of("=", inside) == 1 else ""
        value = self.expression(inside[2:] if label else inside, group.offset + 1)
        return Tree(HIDDEN, (value,), label, _VISIBILITIES[group.text])

    def _fault_in(self, tokens: list[Token]) -> Unreadable:
        if len(tokens) > _LONGEST_RUN:
            problem = f"more than {_LONGEST_RUN} words stand side by side"
            return Unreadable(problem, tokens[_LONGEST_RUN].offset)
        operators = [each for each in tokens if self._grammar.starting_with(each.text)]
        # Two operators side by side are the likeliest fault, and then one at an end.
        pairs = pairwise(tokens)
        suspects = [right for left, right in pairs if left in operators and right in operators]
        suspects += [each for each in (tokens[-1], tokens[0]) if each in operators]
        suspect = (suspects or operators or tokens)[0]
        return Unreadable(f"`{suspect.text}` lacks an operand here", suspect.offset)


def _bound(head: str, binders: list[_Binder], body: Tree) -> Tree:
    for name, kind, visibility in reversed(binders):
        arguments = (kind, body) if head == ARROW else (body,)
        body = Tree(head, arguments, "" if name == BLANK else name, visibility)
    return body


def _is_typed_binder(token: Token) -> bool:
    return _opens_a_module(token) or bool(token.inside and position_of(":", token.inside))


def _opens_a_module(token: Token) -> bool:
    """A telescope may hold `(open M)` or `(let x = y)`, which take no argument."""
    inside = token.inside
    return bool(inside and inside[0].text in ("open", "let") and not position_of("in", inside))
