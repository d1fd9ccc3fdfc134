"""From the text that a search assembled to one that a maintainer would write.

Each change is a guess. So the plainer spellings come first, and a load decides among them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from agentkit.checkers.agda.reading.layout import NESTING
from agentkit.drivers.agda.spelling import QUALIFIED
from agentkit.prove.sketch import FUNCTION, Goal
from agentkit.prove.workshop import Workshop, respelled

_WIDTH = 90
_WIDEST_ALIGNMENT = 24
_WORD = re.compile(r"[^\s(){}⦃⦄;.@]+")
_PLAIN_LAMBDA = re.compile(r"λ \{ ((?:[^\s(){};]+ |\{[^\s(){}]+\} )+→ .*) \}")


class Proof(NamedTuple):
    text: str
    """In the form of the hole's slot."""
    imports: tuple[str, ...]
    """Whole lines."""


def spellings(root: Goal, workshop: Workshop) -> Iterator[list[Proof]]:
    """In groups that share their imports, the tidiest first."""
    raw, column = root.text(), workshop.obligation.span.start.column
    own = root.slot.left or ""
    texts = [*(_plainer(raw, own, workshop.may_be_variable, e) for e in (True, False)), raw]
    texts.insert(0, _merged(texts[0], workshop.may_be_variable))
    modules = {*workshop.imports, *(e for step in root.used_steps() for e in step.imports)}
    # Both are worked out before a load takes the goal away, at which names are looked up.
    for short, lines in [_imports(raw, sorted(modules), workshop, each) for each in (True, False)]:
        named = [respelled(each, short) for each in texts]
        is_clause = root.slot.left is not None and root.slot.sign == FUNCTION
        laid_out = (laid_out_clauses(e, _WIDTH - column) if is_clause else e for e in named)
        yield [Proof(each, lines) for each in dict.fromkeys(laid_out)]
        if not short:
            return


def laid_out_partial(root: Goal) -> str:
    text = root.text()
    return laid_out_clauses(text, _WIDTH) if root.slot.left and root.slot.sign == FUNCTION else text


def _imports(
    text: str, new_modules: Sequence[str], workshop: Workshop, opens: bool
) -> tuple[dict[str, str], tuple[str, ...]]:
    """A short spelling for each name that carries a whole module's, and the lines they need."""
    known = workshop.library.qualifiers
    modules = [*new_modules, *(name for name, known_as in known.items() if name == known_as)]
    taken = {*workshop.obligation.file.words, *_WORD.findall(QUALIFIED.sub("", text))}
    short: dict[str, str] = {}
    opened: dict[str, list[str]] = {}
    plain = set[str]()
    for name in dict.fromkeys(QUALIFIED.findall(text)):
        module = max((e for e in modules if name.startswith(f"{e}.")), key=len, default="")
        if not module:
            continue
        inner = name.removeprefix(f"{module}.")
        outer, is_nested, _ = inner.partition(".")
        if not workshop.meanings(name) and workshop.meanings(f"{module}._{inner}_"):
            outer = f"_{inner}_"
        listed = f"module {outer}" if is_nested else outer
        is_free = not (outer in taken or workshop.meanings(outer))
        if opens and (is_free or listed in opened.get(module, ())):
            short[name] = inner
            taken.add(outer)
            opened.setdefault(module, []).append(listed)
        elif opens and workshop.is_constructor(outer):
            short[name] = inner
        elif module not in known:
            plain.add(module)
    lines = [f"open import {e} using ({'; '.join(dict.fromkeys(n))})" for e, n in opened.items()]
    return short, (*lines, *(f"import {each}" for each in sorted(plain - opened.keys())))


def _plainer(text: str, own: str, is_variable: Callable[[str], bool], boldly: bool) -> str:
    """Without the hidden patterns that nothing uses. `own` is the left side as the user had it."""
    lines = []
    for line in text.split("\n"):
        parts = atoms(line)
        if boldly and own and parts[len(atoms(own)) :][:2] == ["=", "λ"] and "→" in parts:
            sign, arrow = len(atoms(own)), parts.index("→")
            parts = [*parts[:sign], *parts[sign + 2 : arrow], "=", *parts[arrow + 1 :]]
        clause = text if "with" in parts else line
        end = next((n for n, e in enumerate(parts) if e in ("=", "rewrite", "with")), len(parts))
        right = [_plain_lambdas(" ".join(parts[end:]))] if boldly else parts[end:]
        lines.append(
            " ".join([*_used(parts[:end], clause, own, is_variable, boldly), *right]).strip()
        )
    return "\n".join(lines) if own else _plain_lambdas(text) if boldly else text


def _used(
    patterns: list[str], clause: str, own: str, is_variable: Callable[[str], bool], boldly: bool
) -> list[str]:
    """`boldly` also drops those that hold a constructor, in case another pattern forces it."""
    words, kept = Counter(_WORD.findall(clause)), list[str]()
    for pattern in reversed(patterns):
        label, _, inside = pattern[1:-1].rpartition(" = ")
        bound = [] if inside.startswith(".") else _WORD.findall(inside)
        elsewhere = words - Counter(_WORD.findall(pattern))
        variables = [each for each in bound if each == "_" or is_variable(each)]
        is_needed = any(elsewhere[e] for e in variables if e != "_") or "()" in pattern
        is_hidden = pattern[0] in "{⦃" and pattern not in atoms(own)
        if not is_hidden or is_needed or (variables != bound and not boldly):
            kept.append("_" if pattern.startswith(".(") else pattern)
        elif not label and kept and kept[-1][0] in "{⦃" and " = " not in kept[-1]:
            kept.append("{_}" if pattern[0] == "{" else "⦃ _ ⦄")
    return kept[::-1]


def _merged(text: str, is_variable: Callable[[str], bool]) -> str:
    """One clause for neighbours with one right side, which differ in a pattern that it ignores."""
    clauses = [atoms(text.partition("\n")[0])]
    for line in text.split("\n")[1:]:
        clauses.append(atoms(line))
        while len(clauses) > 1 and len(one := clauses[-2]) == len(other := clauses[-1]):
            places = [n for n, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]
            if len(places) != 1 or "=" not in one[places[0] :] or "..." in one:
                break
            right = _WORD.findall(" ".join(one[one.index("=") :]))
            if any(
                is_variable(e) and e in right
                for e in _WORD.findall(one[places[0]] + " " + other[places[0]])
            ):
                break
            clauses.pop()
            one[places[0]] = "{_}" if one[places[0]].startswith("{") else "_"
    return "\n".join(" ".join(each) for each in clauses)


def _plain_lambdas(text: str) -> str:
    """`λ x → e` for `λ { x → e }`."""
    parts = [
        f"{e[0]}{' ' * (e[1] == ' ')}{_plain_lambdas(e[1:-1].strip())}{' ' * (e[1] == ' ')}{e[-1]}"
        if e[0] in "({" and len(e) > 2
        else e
        for e in atoms(text)
    ]
    for number, part in enumerate(parts[1:], 1):
        found = parts[number - 1] == "λ" and _PLAIN_LAMBDA.fullmatch(f"λ {part}")
        if found and ";" not in atoms(found[1]):
            parts[number] = found[1]
    return " ".join(parts)


def atoms(text: str) -> list[str]:
    """Its words, with each bracketed group as one."""
    found, depth = [""], 0
    for character in text:
        depth += NESTING.get(character, 0)
        if character == " " and depth == 0:
            found.append("")
        else:
            found[-1] += character
    return [each for each in found if each]


def laid_out_clauses(text: str, width: int) -> str:
    """With their `=` beneath one another, and long right sides broken."""
    runs = groupby(
        text.split("\n"),
        lambda line: (line.startswith("..."), " rewrite " in line, " with " in line),
    )
    return "\n".join(_aligned(list(lines), width) for _, lines in runs)


def _aligned(lines: Sequence[str], width: int) -> str:
    lefts, rights = [], []
    for line in lines:
        parts = atoms(line)
        sign = parts.index("=") if "=" in parts else len(parts)
        lefts.append(parts[:sign])
        rights.append(" ".join(parts[sign + 1 :]))
    sides = list(zip(_in_columns(lefts), rights, strict=True))
    lengths = [len(left) for left, right in sides if right]
    column = max(lengths, default=0)
    if column - min(lengths, default=0) > _WIDEST_ALIGNMENT:
        column = 0
    return "\n".join(_clause(left, right, column, width) for left, right in sides)


def _in_columns(lefts: Sequence[list[str]]) -> list[str]:
    if len({len(each) for each in lefts}) > 1:
        return [" ".join(each) for each in lefts]
    widths = [max(map(len, column)) for column in zip(*lefts, strict=True)]
    return [" ".join(map(str.ljust, each, widths)).rstrip() for each in lefts]


def _clause(left: str, right: str, column: int, width: int) -> str:
    if not right:
        return left
    if len(line := f"{left.ljust(column)} = {right}") <= width:
        return line
    if right.startswith("record {") and len(parts := atoms(right)) == 2:
        return f"{left.ljust(column)} = record\n  {_broken(parts[1], 2, width)}"
    return f"{left.ljust(column)} =\n  {_broken(right, 2, width)}"


def _broken(text: str, margin: int, width: int) -> str:
    """Its later lines are indented beyond `margin`, where it starts."""
    parts = atoms(text)
    if margin + len(text) <= width:
        return text
    newline = "\n" + " " * margin
    if len(parts) == 1 and text.startswith("{ "):
        groups = groupby(atoms(text[2:-2]), lambda each: each == ";")
        fields = [_broken(" ".join(e), margin + 2, width) for is_end, e in groups if not is_end]
        return "{ " + f"{newline}; ".join(fields) + newline + "}"
    if len(parts) == 1:
        return f"({_broken(text[1:-1], margin + 1, width)})" if text[0] == "(" else text
    first = next((n for n, each in enumerate(parts) if n and " " in each), len(parts))
    rest = (f"{newline}  {_broken(each, margin + 2, width)}" for each in parts[first:])
    return " ".join(parts[:first]) + "".join(rest)
