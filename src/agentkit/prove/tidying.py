"""From the text that a search assembled to one that a maintainer would write.

Each change is a guess. So the plainer spellings come first, and a load decides among them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentkit.drivers.agda.spelling import QUALIFIED
from agentkit.prove.layout import WIDTH, atoms, laid_out_clauses
from agentkit.prove.sketch import FUNCTION, Goal
from agentkit.prove.workshop import Workshop, respelled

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
        laid_out = (laid_out_clauses(e, WIDTH - column) if is_clause else e for e in named)
        yield [Proof(each, lines) for each in dict.fromkeys(laid_out)]
        if not short:
            return


def laid_out_partial(root: Goal) -> str:
    text = root.text()
    return laid_out_clauses(text, WIDTH) if root.slot.left and root.slot.sign == FUNCTION else text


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
            bound = filter(is_variable, _WORD.findall(f"{one[places[0]]} {other[places[0]]}"))
            if {*bound} & {*_WORD.findall(" ".join(one[one.index("=") :]))}:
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
