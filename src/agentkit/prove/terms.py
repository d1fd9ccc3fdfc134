"""Unification on the trees of printed types. It only proposes, so it may be wrong: Agda checks.

A head's first character tells the kinds of variable apart, so that none captures another.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count

from agentkit.checkers.trees import ARROW, LAMBDA, Tree

# Agda allows none of these at the start of a name.
UNKNOWN = "@?"
"""Starts a variable that unification may bind."""
BOUND = "@§"
"""Starts the variable of an arrow or a lambda."""
LOCAL = "@%"
"""Starts a variable that a proof's own lambda binds."""
_OPENED = "@!"
_LOCALS = (LOCAL, _OPENED)

Bindings = Mapping[str, Tree]
FALSE = Tree("⊥")
EQUALITY = "_≡_"
_numbers = count()
_remembered = lru_cache(maxsize=1 << 15)


def fresh(prefix: str) -> Tree:
    return Tree(f"{prefix}.{next(_numbers)}")


def is_unknown(tree: Tree) -> bool:
    return tree.head.startswith(UNKNOWN)


@_remembered
def has_unknowns(tree: Tree) -> bool:
    return tree.head.startswith(UNKNOWN) or any(map(has_unknowns, tree.arguments))


def heads(tree: Tree) -> set[str]:
    return {each.head for each in tree.walk()}


def mentions(tree: Tree, head: str) -> bool:
    return tree.head == head or any(mentions(each, head) for each in tree.arguments)


@_remembered
def size(tree: Tree) -> int:
    return 1 + sum(map(size, tree.arguments))


def applied(function: Tree, arguments: tuple[Tree, ...]) -> Tree:
    while arguments and function.head == LAMBDA:
        function = substituted(function.arguments[0], {function.binds: arguments[0]})
        arguments = arguments[1:]
    return function.applied_to(arguments)


def abstracted(variable: str, body: Tree) -> Tree:
    """`λ variable → body`, spelled alike for all that differ only in their variables' names."""
    last = body.arguments[-1:] if body.head not in (ARROW, LAMBDA) else ()
    if last == (Tree(variable),):
        function = body.with_arguments(body.arguments[:-1])
        if not mentions(function, variable):
            return function
    name = f"{BOUND}{sum(each.head == LAMBDA for each in body.walk())}"
    return Tree(LAMBDA, (substituted(body, {variable: Tree(name)}),), name)


def substituted(tree: Tree, values: Bindings) -> Tree:
    """In one pass: the values themselves are left as they are."""
    if not tree.arguments:
        return values.get(tree.head, tree)
    if tree.binds in values and tree.head in (ARROW, LAMBDA):
        values = {name: value for name, value in values.items() if name != tree.binds}
    arguments = tuple([substituted(each, values) for each in tree.arguments])
    value = values.get(tree.head)
    return tree.with_arguments(arguments) if value is None else applied(value, arguments)


def resolved(tree: Tree, bindings: Bindings) -> Tree:
    """Just far enough to show its head."""
    while (value := bindings.get(tree.head)) is not None:
        tree = applied(value, tree.arguments)
    return tree


def instantiated(tree: Tree, bindings: Bindings) -> Tree:
    tree = resolved(tree, bindings)
    if not tree.arguments or not has_unknowns(tree):
        return tree
    return tree.with_arguments(tuple([instantiated(each, bindings) for each in tree.arguments]))


def opened(binder: Tree, variable: Tree) -> Tree:
    """The body of an arrow or a lambda, for that variable."""
    body = binder.arguments[-1]
    return substituted(body, {binder.binds: variable}) if binder.binds else body


def unify(left: Tree, right: Tree, bindings: Bindings) -> Bindings | None:
    left, right = resolved(left, bindings), resolved(right, bindings)
    if left.head != right.head:
        return _unify_unlike(left, right, bindings)
    if left.head in (ARROW, LAMBDA) and (left.binds or right.binds):
        variable = fresh(_OPENED)
        lefts = (*left.arguments[:-1], opened(left, variable))
        return _unify_all(lefts, (*right.arguments[:-1], opened(right, variable)), bindings)
    return _unify_all(left.arguments, right.arguments, bindings)


def _unify_all(
    lefts: tuple[Tree, ...], rights: tuple[Tree, ...], bindings: Bindings
) -> Bindings | None:
    if len(lefts) != len(rights):
        return None
    for left, right in zip(lefts, rights, strict=True):
        if (found := unify(left, right, bindings)) is None:
            return None
        bindings = found
    return bindings


def _unify_unlike(left: Tree, right: Tree, bindings: Bindings) -> Bindings | None:
    if is_unknown(right) and (not is_unknown(left) or len(right.arguments) < len(left.arguments)):
        left, right = right, left
    if not is_unknown(left):
        if LAMBDA not in (left.head, right.head):
            return None
        variable = (fresh(_OPENED),)
        return unify(applied(left, variable), applied(right, variable), bindings)
    arguments = [resolved(each, bindings) for each in left.arguments]
    if all(each.head.startswith(_LOCALS) and not each.arguments for each in arguments):
        value = instantiated(right, bindings)
        for each in reversed(arguments):
            value = abstracted(each.head, value)
        return _bound(left.head, value, bindings)
    # Of all the functions that would do, only a partial application is tried.
    kept = len(right.arguments) - len(arguments)
    if kept < 0 or right.head in (ARROW, LAMBDA):
        return None
    function = instantiated(right.with_arguments(right.arguments[:kept]), bindings)
    found = _bound(left.head, function, bindings)
    return None if found is None else _unify_all(left.arguments, right.arguments[kept:], found)


def _bound(unknown: str, value: Tree, bindings: Bindings) -> Bindings | None:
    if any(each.head == unknown or each.head.startswith(_OPENED) for each in value.walk()):
        return None
    return {**bindings, unknown: value}


def subterms(tree: Tree) -> Iterator[Tree]:
    """Itself and those under no binder, the outermost first."""
    yield tree
    if tree.head not in (ARROW, LAMBDA):
        for each in tree.arguments:
            yield from subterms(each)


def replaced(tree: Tree, old: Tree, new: Tree) -> Tree:
    if tree == old:
        return new
    return tree.with_arguments(tuple(replaced(each, old, new) for each in tree.arguments))


def with_argument(tree: Tree, position: int, argument: Tree) -> Tree:
    arguments = tree.arguments
    return tree.with_arguments((*arguments[:position], argument, *arguments[position + 1 :]))


def conclusion_of(tree: Tree) -> Tree:
    while tree.head == ARROW:
        tree = tree.arguments[1]
    return tree
