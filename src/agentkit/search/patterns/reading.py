"""Reads a pattern as it is typed: terms and quoted names, with commas between them."""

import difflib
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from agentkit.checkers.agda.mixfix import Grammar, Unreadable, parse_pattern
from agentkit.checkers.trees import APPLY, ARROW, BLANK, EITHER, LAMBDA, LET, Tree
from agentkit.drivers.errors import Refusal
from agentkit.search.patterns.matching import VARIABLE
from agentkit.search.patterns.shape import spelling
from agentkit.search.patterns.unfolding import visible

MAX_DEPTH = 20
MAX_HYPOTHESES = 8
_MOST_PARTS = 2000
_EXAMPLE = "A pattern looks like `_ + _ ≡ _ + _`, `?a ≤ ?b → ?a < suc ?b` or `map, _++_`."
_CONCLUSION = re.compile(r"\s*(?:⊢|\|-)(?=\s)")
# Agda's own comma has a space before it.
_SEPARATOR = re.compile(r"(?<=\S),(?=\s|$)")
_QUOTED = re.compile(r'\s*"([^"]+)"\s*')
_USUAL_VARIABLE = re.compile(r"(?:[A-Za-z𝐀-𝟋]|[u-z]ss?|[a-hmn]s)[0-9₀-₉′″']*")
_LITERAL = re.compile(r"-?\d.*|[\"'].*")
_CONVERSES = {"_>_": "_<_", "_≥_": "_≤_", "_⊇_": "_⊆_", "_∋_": "_∈_"}
_NEGATIONS = {f"_{a}_": f"_{b}_" for a, b in ("≢≡", "≉≈", "∉∈", "≰≤", "≮<", "≱≥", "≯>", "⊈⊆", "∤∣")}
_ASCII = {"==": "≡", "<=": "≤", ">=": "≥"}


class Filter(NamedTuple):
    tree: Tree
    conclusion_only: bool


class Pattern(NamedTuple):
    filters: tuple[Filter, ...]
    names: tuple[str, ...]
    """Each is a part of the declaration's name."""


def read_pattern(text: str, grammar: Grammar, known: Collection[str]) -> Pattern:
    """`known` holds the spelling of every name in the index."""
    filters, names = [], []
    for start, piece in _pieces(text):
        if quoted := _QUOTED.fullmatch(piece):
            names.append(quoted[1])
            continue
        marked = _CONCLUSION.match(piece)
        skipped = marked.end() if marked else 0
        try:
            tree = _read_term(piece[skipped:], grammar, known)
        except Unreadable as error:
            raise _refusal(text, error.problem, start + skipped + error.offset) from error
        filters.append(Filter(tree, marked is not None))
    return Pattern(tuple(filters), tuple(names))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for comma in _SEPARATOR.finditer(text):
        piece = text[start : comma.start()]
        if piece.count("(") <= piece.count(")"):
            yield start, piece
            start = comma.end()
    yield start, text[start:]


def _read_term(text: str, grammar: Grammar, known: Collection[str]) -> Tree:
    for ascii_form, symbol in _ASCII.items():
        if f"_{ascii_form}_" not in known:
            text = text.replace(f" {ascii_form} ", f" {symbol}  ")  # As long, so columns hold.
    try:
        tree = parse_pattern(text, grammar, lambda word: word in known or _is_variable(word))
    except RecursionError as error:
        raise Unreadable(f"it is more than {MAX_DEPTH} levels deep", 0) from error
    return _limit_size(_Normaliser(text, known).normal(_limit_size(tree), frozenset(), 1))


def _limit_size(tree: Tree) -> Tree:
    """Readings share their parts, so a short text can stand for a huge tree."""
    if next(islice(tree.walk(), _MOST_PARTS, None), None):
        raise Unreadable("it has too many readings", 0)
    return tree


def _is_variable(word: str) -> bool:
    return bool(_USUAL_VARIABLE.fullmatch(word))


class _Normaliser(NamedTuple):
    text: str
    known: Collection[str]

    def normal(self, tree: Tree, bound: frozenset[str], depth: int) -> Tree:
        """Without hidden arguments or qualifiers, and with each variable marked as one."""
        if depth > MAX_DEPTH:
            raise Unreadable(f"it is more than {MAX_DEPTH} levels deep", 0)
        if tree.head == ARROW:
            return self._arrows(tree, bound, depth)
        if tree.head == LET:
            return self.normal(tree.arguments[0], bound, depth)
        inner = bound | {tree.binds}
        arguments = tuple(self.normal(each, inner, depth + 1) for each in visible(tree.arguments))
        return _with_its_meaning(Tree(self._head(tree.head, bound), arguments))

    def _arrows(self, tree: Tree, bound: frozenset[str], depth: int) -> Tree:
        """An arrow keeps `binds` only if the rest uses its variable, and is then no hypothesis."""
        arrows = []
        while tree.head == ARROW:
            domain, rest = tree.arguments
            used = tree.binds if any(each.head == tree.binds for each in rest.walk()) else ""
            if domain.head != BLANK or domain.arguments or not tree.binds:
                arrows.append((self.normal(domain, bound, depth + 1), used))
            tree, bound = rest, bound | {tree.binds}
        if sum(not binds for _, binds in arrows) > MAX_HYPOTHESES:
            raise Unreadable(f"it has more than {MAX_HYPOTHESES} hypotheses", 0)
        normal = self.normal(tree, bound, depth + 1)
        for domain, binds in reversed(arrows):
            normal = Tree(ARROW, (domain, normal), binds)
        return normal

    def _head(self, head: str, bound: frozenset[str]) -> str:
        if head in (BLANK, VARIABLE):
            return BLANK
        if head in (LAMBDA, APPLY, EITHER) or head.startswith(VARIABLE):
            return head
        if head in bound or _is_variable(head):
            return VARIABLE + head
        if (name := spelling(head)) in self.known or _LITERAL.fullmatch(head):
            return name
        near = [each for each in self.known if each.strip(BLANK) == name.strip(BLANK)]
        near = sorted(near) or difflib.get_close_matches(name, self.known, 3)
        hint = f" (near it: {', '.join(near)})" if near else ""
        place = re.search(rf"(?<![^\s({{]){re.escape(head)}(?![^\s)}}])", self.text)
        raise Unreadable(f"nothing is called `{head}`{hint}", place.start() if place else 0)


def _with_its_meaning(tree: Tree) -> Tree:
    """A type that is written with the shorthand unfolds by itself. This finds the others too."""
    head, arguments = tree.head, tree.arguments
    if head in _CONVERSES and len(arguments) == 2:
        meaning = Tree(_CONVERSES[head], arguments[::-1])
    elif head in _NEGATIONS and len(arguments) == 2:
        meaning = Tree("¬_", (_with_its_meaning(Tree(_NEGATIONS[head], arguments)),))
        meaning = _with_its_meaning(meaning)
    elif head == "¬_" and len(arguments) == 1:
        meaning = Tree(ARROW, (*arguments, Tree("⊥")))
    elif head == "suc" and len(arguments) == 1 and arguments[0].head != EITHER:
        meaning = Tree("_+_", (Tree("1"), *arguments))
    elif head == "_+_" and len(arguments) == 2 and arguments[0] == Tree("1"):
        meaning = Tree("suc", arguments[1:])
    else:
        return tree
    return Tree(EITHER, (tree, meaning))


def _refusal(text: str, problem: str, offset: int) -> Refusal:
    marked = f"{text[max(offset - 30, 0) : offset]}⟪here⟫{text[offset : offset + 30]}"
    return Refusal(
        f"the pattern does not parse at column {offset + 1}: {problem}, in `{marked}`",
        f"Put spaces around operators, and write a variable as `?name`. {_EXAMPLE}",
        column=offset + 1,
    )
