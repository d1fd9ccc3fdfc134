"""Recursion that nothing in the text bounds.

Narya checks neither termination nor productivity, so `def proof : P ≔ proof` passes. A recursive
call counts as bounded inside a type or a comatch, or when an argument holds a pattern's variable
under fewer constructors than the pattern did. That catches a circular proof, and proves no
termination.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from agentkit.checkers.narya.commands import Command, split_commands
from agentkit.checkers.narya.tokens import CLOSING, MAPS_TO, OPENING, TYPE_FORMERS, Token

_ARGUMENT_KINDS = ("name", "constructor", "field", "hole")
# An action on paths, such as `refl f`, stands for `f`.
_DEGENERACIES = ("refl", "ap", "Id", "rel", "Br", "sym")


@dataclass
class _Bracket:
    is_guarded: bool = False
    base: int = 0
    """The depth of the variable that it matches on."""
    depths: dict[str, int] = field(default_factory=dict)
    """For each variable of the current branch's pattern, the constructors above it."""


def unbounded_calls(command: Command) -> Iterator[Token]:
    """Of the command's definitions, and of those of a `let rec`."""
    names = {clause.name.text for clause in command.clauses}
    calls = {each.name.text: [*_bare_calls(each.body, names)] for each in command.clauses}
    for name, made in calls.items():
        # A call of another of the group is harmless unless such calls lead back.
        yield from (call for call in made if name in _reached(call.text, calls))
    for index, token in enumerate(command.tokens[:-1]):
        if token.text == "rec":
            local, *rest = command.tokens[index + 1 :]
            yield from _bare_calls(_up_to_its_in(rest), {local.text})


def is_unbounded_at(text: str, start: int, end: int) -> bool:
    """Whether such a call lies between those offsets of a file."""
    around = (each for each in split_commands(text) if each.start <= start < each.end)
    return any(start <= call.start < end for each in around for call in unbounded_calls(each))


def _reached(name: str, calls: dict[str, list[Token]]) -> list[str]:
    reached = [name]
    for each in reached:
        reached += {call.text for call in calls[each]}.difference(reached)
    return reached


def _up_to_its_in(tokens: Sequence[Token]) -> Sequence[Token]:
    depth = 1
    for index, token in enumerate(tokens):
        if not (depth := depth + (token.text == "let") - (token.text == "in")):
            return tokens[:index]
    return tokens


def _bare_calls(body: Sequence[Token], names: set[str]) -> Iterator[Token]:
    brackets = [_Bracket()]
    for index, token in enumerate(body):
        if token.text in OPENING:
            before = body[index - 1].text if index else ""
            is_type = before in TYPE_FORMERS or _follows_an_attribute(body, index)
            brackets.append(_Bracket(is_type, _depth_of(before, brackets)))
        elif token.text in CLOSING and len(brackets) > 1:
            brackets.pop()
        elif token.text in names and not any(each.is_guarded for each in brackets):
            heads = _argument_heads(body, index)
            if not (_is_a_label(body, index) or any(n < _depth_of(x, brackets) for x, n in heads)):
                yield token
        if token.text in ("[", "|"):
            pattern = [*takewhile(lambda each: each.spelling not in MAPS_TO, body[index + 1 :])]
            brackets[-1].is_guarded |= any(each.kind == "field" for each in pattern[:1])
            brackets[-1].depths = dict(_pattern_variables(pattern, brackets[-1].base))


def _depth_of(name: str, brackets: Sequence[_Bracket]) -> int:
    return next((each.depths[name] for each in reversed(brackets) if name in each.depths), 0)


def _follows_an_attribute(body: Sequence[Token], index: int) -> bool:
    """As in `sig #(transparent) (…)`, or `sig x y ↦ (…)` with its boundary's names."""
    before = [each.spelling for each in body[max(index - 12, 0) : index]]
    formers = [at for at, text in enumerate(before) if text in TYPE_FORMERS]
    return bool(formers) and ("#" in before[formers[-1] :][:2] or before[-1] in MAPS_TO)


def _is_a_label(body: Sequence[Token], index: int) -> bool:
    """A tuple's field, or a variable being bound, may have the definition's name."""
    return any(each.spelling in ("≔", *MAPS_TO) for each in body[index + 1 : index + 2])


def _pattern_variables(pattern: Sequence[Token], base: int) -> Iterator[tuple[str, int]]:
    constructors = 0
    for token in pattern:
        constructors = 0 if token.text == "," else constructors + (token.kind == "constructor")
        if constructors and token.kind == "name":
            yield token.text, base + constructors


def _argument_heads(body: Sequence[Token], call: int) -> Iterator[tuple[str, int]]:
    """With the constructors above each. Of `f (g x) (suc. n.2)`: `g` under 0, and `n` under 1."""
    depth, constructors, is_first = 0, 0, True
    for token in body[call + 1 :]:
        if not depth:
            constructors, is_first = 0, True
        if token.text in OPENING:
            depth += 1
        elif token.text in CLOSING and depth:
            depth -= 1
        elif not depth and token.kind not in _ARGUMENT_KINDS and token.text[0] not in "_⁽":
            return
        elif token.kind == "constructor":
            constructors += 1
        elif token.text not in _DEGENERACIES:
            if is_first or constructors:
                yield token.text.partition(".")[0], constructors
            is_first = False
