"""A declaration's statement and definition with layout, spelling and bound names taken out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, count, pairwise, takewhile
from typing import NamedTuple

from agentkit.checkers.declarations import Declaration, Fixity, Syntax, Token, Tokens, spelled
from agentkit.checkers.language import Application
from agentkit.index.index import Index
from agentkit.review.precedence import grouping
from agentkit.review.spines import plain_spine, plain_telescope

_SYNONYMS = {"->": "→", "forall": "∀", "\\": "λ"}
_DEFAULT_FIXITY = Fixity("none", 20)
_RECORD_DIRECTIVES = ("coinductive", "no-eta-equality", "eta-equality")


class Use(NamedTuple):
    name: str
    shape: str = ""
    """How it is written, such as `_x_` for an infix operator."""


Atom = str | int | Use
"""A number stands for a bound variable."""


@dataclass
class Form:
    atoms: list[Atom] = field(default_factory=list)
    context: list[Atom] = field(default_factory=list)
    """The types of its generalised variables."""
    grouping: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    """For people: what each spelling stands for."""

    @property
    def names(self) -> list[str]:
        atoms = chain(self.atoms, self.context)
        return list(dict.fromkeys(each.name for each in atoms if isinstance(each, Use)))

    def key(self, rename: Callable[[str], str] = str) -> tuple[Atom, ...]:
        return (*renamed(self.atoms, rename), "|", *renamed(self.context, rename), *self.grouping)


def renamed(atoms: list[Atom], rename: Callable[[str], str]) -> list[Atom]:
    return [Use(rename(e.name), e.shape) if isinstance(e, Use) else e for e in atoms]


class Forms:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.get = cache(index.get)
        self.language = index.language()

    def statement(self, declaration: Declaration, untyped: frozenset[int] = frozenset()) -> Form:
        """With the parameters of its enclosing modules. `untyped` is as for `plain_spine`."""
        return _Writer(self, declaration).statement(untyped)

    def body(self, declaration: Declaration) -> Form:
        """For a data type or a record, without its members."""
        return _Writer(self, declaration).body()

    def fixity(self, token: Token) -> Fixity | None:
        if not token.target or token.role == "module" or token.text.rpartition(".")[2][:1] == "_":
            return None
        found = self.get(token.target)
        is_operator = found and ("_" in found.short_name or found.notation)
        return (found.fixity or _DEFAULT_FIXITY) if found and is_operator else None


class _Writer:
    def __init__(self, forms: Forms, declaration: Declaration) -> None:
        self._forms = forms
        self._declaration = declaration
        self._syntax = forms.index.syntax(declaration)
        self._form = Form()
        self._numbers: dict[object, int] = {}
        self._counter = count()

    def statement(self, untyped: frozenset[int]) -> Form:
        declaration, form = self._declaration, self._form
        self._write_parameters()
        if declaration.kind == "alias":
            form.atoms += self._renaming(declaration)
        elif self._syntax.statement:
            self._write(plain_spine(self._syntax.statement, untyped))
        elif record := self._forms.get(declaration.parent or ""):
            form.atoms += [Use(each.name) for each in (record, *self._forms.index.parts(record))]
        else:  # A macro declared it, or it has no signature. Only the checker's printing is known.
            form.atoms.append(declaration.type)
        return form

    def body(self) -> Form:
        declaration, tokens = self._declaration, self._syntax.body
        # Only to number the variables, since the statement holds the parameters.
        self._write_parameters()
        form = self._form = Form([declaration.kind])
        if declaration.kind in ("data", "record") and "generated" not in declaration.marks:
            header = takewhile(lambda each: each.text not in ("field", ":"), tokens)
            form.atoms += sorted(each.text for each in header if each.text in _RECORD_DIRECTIVES)
        elif declaration.kind != "alias":
            self._write(tokens)
        return form

    def _write_parameters(self) -> None:
        for telescope in self._syntax.parameters:
            self._write(plain_telescope(telescope))

    def _write(self, tokens: Tokens) -> None:
        self._form.atoms += self._atoms(tokens, self._declaration, self._declaration.module)
        self._form.grouping += grouping(tokens, self._forms.fixity)

    def _aside(self, tokens: Tokens, within: Declaration, module: str) -> list[Atom]:
        return [
            "(",
            *self._atoms(tokens, within, module),
            *grouping(tokens, self._forms.fixity),
            ")",
        ]

    def _atoms(self, tokens: Tokens, within: Declaration, module: str) -> list[Atom]:
        """The tokens stand in `module`, and see the openings that `within` sees."""
        atoms: list[Atom] = []
        for number, token in enumerate(tokens):
            if _is_a_label(tokens, number) and token.role != "global":
                atoms.append(token.text)
            elif token.role == "bound":
                atoms.append(self._bound(token, module))
                if "_" in token.text:  # `_∙ x` and `_∙_ x` name one variable, and differ.
                    atoms.append(shape_of(token.text))
            elif token.target and token.role != "module":
                atoms += self._global(token, token.target, within, module)
            else:
                atoms.append(_SYNONYMS.get(token.text, token.text))
                if token.role == "module":
                    atoms += self._applied(token, within, module)
        return atoms

    def _bound(self, token: Token, module: str) -> Atom:
        if token.binder is None:
            return token.text
        if token.binder == token.start:
            self._numbers[module, token.start] = next(self._counter)
        if (module, token.binder) in self._numbers:
            return self._numbers[module, token.binder]
        # A field, as the later fields of its record see it.
        site = self._forms.index.reading(module).sites.get(token.binder)
        return Use(site) if site else token.text

    def _global(self, token: Token, name: str, within: Declaration, module: str) -> list[Atom]:
        found = self._forms.get(name)
        if found is None:
            return [Use(name)]
        if found.kind == "variable":
            return [self._variable(found)]
        if found.local and name.startswith(f"{self._declaration.name}."):
            return [self._number(name)]
        shape = shape_of(token.text.rpartition(".")[2]) + shape_of(found.short_name)
        original = self._forms.index.original(name)
        atoms: list[Atom] = [Use(original, shape + _notation(found))]
        self._form.notes[token.text] = _described(original, self._forms.fixity(token))
        if found.kind == "alias":
            atoms += self._renaming(found)[1:]
        atoms += self._applied(token, within, module)
        if "." in token.text and self._is_defined_inside(token.text.partition(".")[0]):
            atoms.append(token.text)
        return atoms

    def _variable(self, variable: Declaration) -> int:
        is_new = variable.name not in self._numbers
        number = self._number(variable.name)
        if is_new:
            self._form.notes[variable.short_name] = f"a variable of type {variable.type}"
            kind = self._aside(
                self._forms.index.syntax(variable).statement, variable, variable.module
            )
            self._form.context += [number, *variable.marks, *kind]
        return number

    def _renaming(self, alias: Declaration) -> list[Atom]:
        """What it stands for, and the arguments that it gives."""
        atoms: list[Atom] = [Use(self._forms.index.original(alias.name))]
        spelling, seen = alias.short_name, set()
        while alias.original and alias.name not in seen:
            seen.add(alias.name)
            if source := self._forms.index.syntax(alias).body:
                found = self._forms.language.applications(source[0], alias.module, None)
                atoms += self._arguments(found, spelling, alias)
            alias = self._forms.get(alias.original) or alias
        return atoms

    def _applied(self, token: Token, within: Declaration, module: str) -> list[Atom]:
        if module != within.module:
            return []
        applications = self._forms.language.applications
        if token.role == "module":
            found = applications(token, module, None)[1:]  # The first stands in these tokens.
        else:
            found = applications(token, module, self._forms.index.syntax(within))
        return self._arguments(found, token.text, within)

    def _arguments(
        self, found: list[Application], spelling: str, within: Declaration
    ) -> list[Atom]:
        given: list[list[Atom]] = []
        for opening, module in filter(lambda each: each.opening.arguments, found):
            if (atoms := self._aside(opening.arguments, within, module)) not in given:
                given.append(atoms)
                note = self._form.notes.get(spelling, spelling)
                if (applied := f", applied to {spelled(opening.arguments)}") not in note:
                    self._form.notes[spelling] = note + applied
        return ["applied", *chain(*given), "end"] if given else []

    def _is_defined_inside(self, qualifier: str) -> bool:
        """Two such modules may apply one module to different arguments."""
        return qualifier in _modules_defined(self._syntax)

    def _number(self, key: object) -> int:
        if key not in self._numbers:
            self._numbers[key] = next(self._counter)
        return self._numbers[key]


def _is_a_label(tokens: Tokens, number: int) -> bool:
    """As `x` is in `f {x = y}` and in `record { x = y }`."""
    around = [each.text for each in tokens[max(0, number - 1) : number + 2]]
    return number > 0 and around[0] in ("{", "⦃", ";") and around[2:] == ["="]


def _modules_defined(syntax: Syntax) -> Iterator[str]:
    tokens = [*chain(*syntax.parameters), *syntax.statement, *syntax.body]
    return (name.text for word, name in pairwise(tokens) if word.text in ("module", "as"))


def shape_of(spelling: str) -> str:
    """Where its operands go: `_x_` for `_+_`."""
    return re.sub("[^_]+", "x", spelling)


def _notation(declaration: Declaration) -> str:
    """Its `syntax` line without its own name, which a renaming changes."""
    words = (declaration.notation or "").split()
    return " ".join(each for each in words if each != declaration.short_name)


def _described(name: str, fixity: Fixity | None) -> str:
    if fixity is None:
        return name
    keyword = {"left": "infixl", "right": "infixr", "none": "infix"}[fixity.associativity]
    return f"{name} ({keyword} {fixity.level:g})"
