"""One way to write a type's leading arguments, of the many that mean the same.

`∀ (m n : ℕ) → (p : m ≤ n) → A` becomes `(m : ℕ) (n : ℕ) (m ≤ n) → A`.
"""

from collections.abc import Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from agentkit.checkers.declarations import Token, Tokens

_CLOSERS = {"(": ")", "{": "}", "⦃": "⦄"}
_ARROWS, _FORALL = ("→", "->"), ("∀", "forall")
# Each takes all that follows it, arrows included.
_GREEDY = ("λ", "\\", "let", *_FORALL)


class _Argument(NamedTuple):
    bracket: str
    name: Token | None
    type: Tokens


def plain_spine(tokens: Tokens, untyped: frozenset[int] = frozenset()) -> Tokens:
    """The arguments at the positions in `untyped` lose their types."""
    arguments, result = _spine(tokens)
    used = {each.binder for each in tokens if each.binder != each.start}
    written: list[Token] = []
    for position, (bracket, name, kind) in enumerate(arguments):
        if position in untyped:
            written += _binder(_Argument(bracket, name, ()))
        elif name is None or (bracket == "(" and kind and name.start not in used):
            written += [_symbol("("), *kind, _symbol(")"), _symbol("→")]
        else:
            written += _binder(_Argument(bracket, name, kind))
    return (*written, *result)


def plain_telescope(tokens: Tokens) -> Tokens:
    arguments, end = _binders(tokens, 0, may_be_untyped=True)
    return (*chain(*map(_binder, arguments)), *tokens[end:])


def untyped_arguments(tokens: Tokens) -> frozenset[int]:
    """The positions of those whose type the checker inferred."""
    return frozenset(n for n, each in enumerate(_spine(tokens)[0]) if not each.type)


def _spine(tokens: Tokens) -> tuple[list[_Argument], Tokens]:
    arguments: list[_Argument] = []
    while tokens:
        is_forall = tokens[0].text in _FORALL
        binders, end = _binders(tokens, is_forall, may_be_untyped=is_forall)
        if binders and end < len(tokens) and tokens[end].text in _ARROWS:
            arguments += binders
        else:
            stops = (n for n, each in _outermost(tokens) if each.text in (*_ARROWS, *_GREEDY))
            end = next(stops, 0)
            if tokens[end].text not in _ARROWS or any(e.text == ":" for e in tokens[:end][:3]):
                break
            arguments.append(_Argument("(", None, _unwrapped(tokens[:end])))
        tokens = tokens[end + 1 :]
    return arguments, tokens


def _binders(tokens: Tokens, at: int, may_be_untyped: bool) -> tuple[list[_Argument], int]:
    """Those that start at an index, and the index after them."""
    found: list[_Argument] = []
    while at < len(tokens):
        first = tokens[at]
        if may_be_untyped and _binds(first):
            found.append(_Argument("(", first, ()))
            at += 1
            continue
        end = _group_end(tokens, at)
        inside = tokens[at + 1 : end - 1]
        names = list(takewhile(_binds, inside))
        rest = inside[len(names) :]
        if not names or not (rest[0].text == ":" if rest else may_be_untyped):
            break
        found += [_Argument(first.text, name, _unwrapped(rest[1:])) for name in names]
        at = end
    return found, at


def _binder(argument: _Argument) -> list[Token]:
    bracket, name, kind = argument
    typed = [_symbol(":"), *kind] if kind else []
    return [_symbol(bracket), name or _symbol("_"), *typed, _symbol(_CLOSERS[bracket])]


def _binds(token: Token) -> bool:
    return token.text == "_" or (token.role == "bound" and token.binder == token.start)


def _outermost(tokens: Tokens) -> Iterator[tuple[int, Token]]:
    at = 0
    while at < len(tokens):
        yield at, tokens[at]
        at = _group_end(tokens, at)


def _group_end(tokens: Tokens, at: int) -> int:
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text in _CLOSERS) - (tokens[end].text in _CLOSERS.values())
        if depth <= 0:
            return end + 1
    return len(tokens)


def _unwrapped(tokens: Tokens) -> Tokens:
    is_wrapped = tokens and tokens[0].text == "(" and _group_end(tokens, 0) == len(tokens)
    return tokens[1:-1] if is_wrapped else tokens


def _symbol(text: str) -> Token:
    return Token(text, "symbol", -1)
