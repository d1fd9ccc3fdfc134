"""A declaration's type: as it is written, else as Agda prints it."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from agentkit.checkers.agda.reading.drafts import Draft
from agentkit.checkers.agda.reading.layout import NESTING, Words, find, outermost
from agentkit.checkers.declarations import Declaration, Known, Reading, spelled

_INSTANCE_CHARACTERS = 240
"""An instance whose unfolded type is longer shows its original's."""


class Questions(NamedTuple):
    """The names, as seen from a module's top, whose types only Agda knows."""

    declared: list[str]
    instances: list[str]


Asker = Callable[[Questions], Mapping[str, str]]


def written_type(draft: Draft, siblings: Iterable[Draft]) -> str:
    """A type's parameters become arrows, and a record's constructor takes its fields."""
    statement, parent = draft.statement, draft.scope.parent
    if draft.kind in ("data", "record") and draft.signature:
        colon = find(statement, (":",))
        binders, sort = statement[:colon], spelled(statement[colon + 1 :]) or "Set _"
        are_typed = sum(word.text == ":" for word in binders) >= len(list(outermost(binders)))
        return f"{'' if are_typed else '∀ '}{spelled(binders)} → {sort}" if binders else sort
    if draft.kind == "constructor" and parent and parent.kind == "record":
        fields = [each for each in siblings if (each.kind, each.scope.parent) == ("field", parent)]
        result = " ".join([parent.word.text, *_visible_names(parent.statement)])
        return " → ".join([*map(_binder, fields), result])
    return spelled(statement)


def with_types(reading: Reading, known: Known, ask: Asker) -> Reading:
    """Fill in the types that are not written, and give each alias what its original has."""
    module = reading.module
    declarations = {each.name: each for each in module.declarations}
    relative = {name: name.removeprefix(f"{module.name}.") for name in declarations}
    nameable = [each for each in module.declarations if not each.private]
    questions = Questions(
        [relative[e.name] for e in nameable if not (e.type or e.kind in ("alias", "pattern"))],
        [relative[e.name] for e in nameable if _is_concrete_instance(e, reading, known)],
    )
    answers = ask(questions) if any(questions) else {}
    for name, each in declarations.items():
        printed = answers.get(relative[name], "")
        original = each.original and (declarations.get(each.original) or known.get(each.original))
        if original:
            declarations[name] = replace(
                each,
                type=printed if 0 < len(printed) <= _INSTANCE_CHARACTERS else original.type,
                doc=each.doc or original.doc,
                fixity=each.fixity or original.fixity,
            )
        elif printed:
            declarations[name] = replace(each, type=printed)
    return replace(reading, module=replace(module, declarations=tuple(declarations.values())))


def _is_concrete_instance(alias: Declaration, reading: Reading, known: Known) -> bool:
    """Where the arguments are themselves parameters, the original's type says it more briefly."""
    if alias.kind != "alias" or alias.parameters or alias.name.rpartition(".")[0] != alias.module:
        return False
    # Agda 2.6 fails to list a module that holds a pattern synonym.
    if (original := known.get(alias.original or "")) and original.kind == "pattern":
        return False
    syntax = reading.syntax[alias.name]
    return any(syntax.body[0] in reading.openings[index].tokens for index in syntax.openings[-1:])


def _binder(field: Draft) -> str:
    typed = f"{field.word.text} : {spelled(field.statement)}"
    if "instance" in field.marks:
        return f"⦃ {typed} ⦄"
    return f"{{{typed}}}" if field.signature[0].text == "{" else f"({typed})"


def _visible_names(statement: Words) -> list[str]:
    """Of the parameters in `{a} (A B : Set a) C : Set`."""
    names: list[str] = []
    depth, is_naming = 0, True
    for word in statement[: find(statement, (":",))]:
        if depth == 0:
            is_naming = word.text not in ("{", "⦃")
        depth += NESTING.get(word.text, 0)
        is_naming &= word.text not in (":", "let", "open")
        if is_naming and word.role in ("name", "bound"):
            names.append(word.text)
    return names
