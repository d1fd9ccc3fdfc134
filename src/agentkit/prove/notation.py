"""From Agda's printed text to trees, and from trees to source text."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import count

from agentkit.checkers.agda.mixfix import Grammar, parse_type
from agentkit.checkers.agda.mixfix.grammar import name_parts
from agentkit.checkers.trees import APPLY, ARROW, BLANK, HIDDEN, LAMBDA, LET, Tree, unqualified
from agentkit.drivers.agda.probes import META
from agentkit.prove.rules import labels_in
from agentkit.prove.terms import BOUND, EQUALITY, FALSE, LOCAL, UNKNOWN, abstracted, mentions

ZERO, SUCCESSOR = "zero", "suc"
DECISION = "Dec"
ABSURD = Tree("λ ()")
# A larger number stays a literal, which no pattern of `suc` matches.
_LARGEST_UNARY = 8
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_BINARY = re.compile(r"_[^_.]+_")
_BINDERS = re.compile(r"[({λ] ?([^(){}:→]+) [:→]")
_SUBSCRIPTED = re.compile(r"(?<![^\s({])([^\s(){}₀-₉]+)[₀-₉]+(?![^\s)}])")
_OTHER_HOLE = re.compile(r"(?<![^\s(])\?(\d+)\b")


def read(text: str, grammar: Grammar, variables: Collection[str] = ()) -> Tree:
    """Without hidden arguments, and with one spelling for each number and bound variable."""
    text = _OTHER_HOLE.sub(r"‽\1", META.sub(lambda meta: f"‽{meta[0].replace('_', '')}", text))
    return _canonical(parse_type(text, grammar, variables), {})


def with_one_name_each(text: str) -> str:
    """Listing a module, Agda may rename a variable halfway: `{R = z : T} → F z → R₁ x y`."""
    bound = {name for names in _BINDERS.findall(text) for name in names.split()}
    variables = {label: variable for variable, label in labels_in(text).items()}

    def mended(word: re.Match[str]) -> str:
        return word[0] if word[0] in bound else variables.get(word[1], word[0])

    return _SUBSCRIPTED.sub(mended, text)


def _canonical(tree: Tree, bound: Mapping[str, str]) -> Tree:
    head = tree.head
    if head in (ARROW, LAMBDA):
        name = f"{BOUND}{tree.binds}" if tree.binds else ""
        body = _canonical(tree.arguments[-1], {**bound, tree.binds: name} if name else bound)
        if head == LAMBDA:
            return abstracted(name, body) if tree.visibility == "visible" else body
        return Tree(ARROW, (_canonical(tree.arguments[0], bound), body), name, tree.visibility)
    for place, each in reversed([*enumerate(tree.arguments)]):
        if each.head.startswith(".") and not each.arguments:  # A projection, written postfix.
            record = tree.with_arguments(tree.arguments[:place])
            return _canonical(Tree(each.head[1:], (record, *tree.arguments[place + 1 :])), bound)
    arguments = tuple(_canonical(each, bound) for each in tree.arguments if each.head != HIDDEN)
    if head in bound:
        return Tree(bound[head], arguments)
    if head.startswith("‽"):
        return Tree(UNKNOWN + head)
    if head.isascii() and head.isdigit() and int(head) <= _LARGEST_UNARY:
        number = Tree(ZERO)
        for _ in range(int(head)):
            number = Tree(SUCCESSOR, (number,))
        return number
    short = unqualified(head)
    # The standard library's ⊥ is a record around the empty type.
    if short == "⊥" or (arguments and unqualified(arguments[0].head) == "Empty"):
        return FALSE
    return Tree(short if short in (ZERO, SUCCESSOR, EQUALITY, DECISION) else head, arguments)


def unused_name(wanted: str, taken: Collection[str]) -> str:
    numbered = (wanted + str(number).translate(_SUBSCRIPTS) for number in count(1))
    return wanted if wanted not in taken else next(e for e in numbered if e not in taken)


class Writer:
    """`spell` says how the goal can write a name, if it can. Agda must infer the rest."""

    def __init__(
        self, spell: Callable[[str], str | None], taken: Collection[str], has_literals: bool
    ) -> None:
        self._spell = spell
        self._taken = taken
        self._has_literals = has_literals

    def term(self, tree: Tree, *, hidden: bool = False) -> str:
        """`hidden`: with the hidden arguments that are known."""
        return self._written(tree if hidden else _without_hidden(tree), {})[0]

    def operand(self, tree: Tree) -> str:
        return self._within(_without_hidden(tree), {}, _ATOM)

    def _written(self, tree: Tree, bound: Mapping[str, str]) -> tuple[str, int]:
        """With how tightly the text holds together."""
        if tree.head == LAMBDA:
            return self._lambda(tree, bound)
        if tree == ABSURD:
            return tree.head, _LAMBDA
        if self._has_literals and (number := _number(tree)) is not None:
            return str(number), _ATOM
        name = bound.get(tree.head) or self._name(tree.head)
        if name is None:
            return BLANK, _ATOM
        if not tree.arguments:
            return name, _ATOM
        parts = name_parts(short := unqualified(name))
        is_plain = any(each.head == HIDDEN for each in tree.arguments)
        if len(tree.arguments) == 1 and not is_plain and _BINARY.fullmatch(name):
            return f"{self._within(tree.arguments[0], bound, _APPLICATION)} {name[1:]}", _OPERATOR
        if parts.count(BLANK) != len(tree.arguments) or is_plain or short == BLANK:
            return " ".join([name, *self._arguments(tree, bound)]), _APPLICATION
        operands = (self._within(each, bound, _APPLICATION) for each in tree.arguments)
        words = [next(operands) if part == BLANK else part for part in parts]
        first = int(parts[0] == BLANK)
        words[first] = name.removesuffix(short) + words[first]
        return " ".join(words), _OPERATOR if BLANK in (parts[0], parts[-1]) else _ATOM

    def _name(self, head: str) -> str | None:
        is_unwritable = head in (ARROW, LET) or head.startswith(APPLY) or " " in head
        return None if is_unwritable else self._spell(head)

    def _arguments(self, tree: Tree, bound: Mapping[str, str]) -> Iterator[str]:
        for each in tree.arguments:
            if each.head != HIDDEN:
                yield self._within(each, bound, _ATOM)
            elif (value := self._written(each.arguments[0], bound)[0]) != BLANK:
                yield f"{{{each.binds} = {value}}}"

    def _within(self, tree: Tree, bound: Mapping[str, str], least: int) -> str:
        text, tightness = self._written(tree, bound)
        return text if tightness >= least else f"({text})"

    def _lambda(self, tree: Tree, bound: Mapping[str, str]) -> tuple[str, int]:
        if section := self._section(tree, bound):
            return section, _OPERATOR
        binders = []
        while tree.head == LAMBDA:
            body, name = tree.arguments[0], BLANK
            if mentions(body, tree.binds):
                hint = tree.binds.removeprefix(LOCAL).rpartition(".")[0] or "x"
                name = unused_name(hint, {*self._taken, *bound.values()})
            bound = {**bound, tree.binds: name}
            binders.append(name if tree.visibility == "visible" else f"{{{name}}}")
            tree = body
        return f"λ {' '.join(binders)} → {self._written(tree, bound)[0]}", _LAMBDA

    def _section(self, tree: Tree, bound: Mapping[str, str]) -> str | None:
        """`x ∷_` for `λ xs → x ∷ xs`."""
        body, variable = tree.arguments[0], Tree(tree.binds)
        name = self._name(body.head) or ""
        if not _BINARY.fullmatch(name) or len(body.arguments) != 2:
            return None
        left, right = body.arguments
        if left == variable and not mentions(right, tree.binds):
            return f"{name[:-1]} {self._within(right, bound, _APPLICATION)}"
        if right == variable and not mentions(left, tree.binds):
            return f"{self._within(left, bound, _APPLICATION)} {name[1:]}"
        return None


_LAMBDA, _OPERATOR, _APPLICATION, _ATOM = range(4)


def _number(tree: Tree) -> int | None:
    number = 0
    while tree.head == SUCCESSOR and len(tree.arguments) == 1:
        number, tree = number + 1, tree.arguments[0]
    return number if tree.head == ZERO and not tree.arguments else None


def _without_hidden(tree: Tree) -> Tree:
    """And with `f` for `λ x → f x`, which only then can be seen."""
    arguments = tuple(_without_hidden(each) for each in tree.arguments if each.head != HIDDEN)
    if tree.head == LAMBDA and tree.binds.startswith(LOCAL):
        body = arguments[0]
        if tree.visibility != "visible":
            return tree.with_arguments(arguments) if mentions(body, tree.binds) else body
        is_operation = name_parts(unqualified(body.head)).count(BLANK) == len(body.arguments)
        if (shorter := abstracted(tree.binds, body)).head != LAMBDA and not is_operation:
            return shorter
    return tree.with_arguments(arguments)
