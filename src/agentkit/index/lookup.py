"""Everything about one declaration."""

from difflib import get_close_matches

from msgspec import Struct

from agentkit.checkers.declarations import Assumption, Declaration, Kind, Status
from agentkit.drivers.errors import Refusal
from agentkit.index.assumptions import foundation_of
from agentkit.index.index import Index

MAX_NAME_CHARACTERS = 500
_SUGGESTED = 8
_CLOSE_ENOUGH = 0.75
"""For one of the project's names to come before a dependency's closer one."""


class Lookup(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    type: str
    parameters: tuple[str, ...]
    """The hypotheses of the enclosing modules, the outermost first."""
    doc: str
    source: str
    module: str
    file: str
    line: int
    private: bool
    original: str | None
    status: Status
    """Of its module. With `text`, `uses` are guesses."""
    uses: tuple[str, ...]
    statement_uses: tuple[str, ...]
    proof_uses: tuple[str, ...]
    used_by: tuple[str, ...]
    assumptions: tuple[Assumption, ...]
    unknown: tuple[str, ...]
    """Modules in which further assumptions may lie."""
    complete: bool
    """False while a module that might use it is not indexed."""


def lookup(index: Index, name: str) -> Lookup:
    declaration = find_declaration(index, name)
    foundation = foundation_of(index, declaration)
    return Lookup(
        name=declaration.name,
        kind=declaration.kind,
        type=declaration.type,
        parameters=declaration.parameters,
        doc=declaration.doc,
        source=index.source(declaration),
        module=declaration.module,
        file=index.shown_path(declaration.module),
        line=declaration.line,
        private=declaration.private,
        original=declaration.original,
        status=index.entries[declaration.module].status,
        uses=declaration.uses,
        statement_uses=declaration.statement_uses,
        proof_uses=declaration.proof_uses,
        used_by=index.used_by(declaration.name),
        assumptions=foundation.assumptions,
        unknown=foundation.unknown,
        complete=index.complete,
    )


def find_declaration(index: Index, name: str) -> Declaration:
    """By its full name, or by an ending that only it has.

    A private name yields to a public one, and one of the checker's builtins to the project's.
    """
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        cause = f"a name has 1 to {MAX_NAME_CHARACTERS} characters"
        raise Refusal(cause, "Give one such as `Data.Nat.Properties.+-comm`, or its ending.")
    found = index.ending_in(name) or _re_exported(index, name)
    public = [each for each in found if not each.private]
    found = public or [each for each in found if each.kind != "alias"] or found
    libraries = [index.entries[each.module].library for each in found]
    if all(each.is_own or each.is_builtin for each in libraries):
        found = [each for each in found if index.entries[each.module].library.is_own] or found
    if len(found) == 1:
        return found[0]
    if found:
        names = _likeliest(index, found)
        more = f", and {len(found) - len(names):,} more" if len(found) > len(names) else ""
        remedy = f"Give a longer ending of one: {', '.join(names)}{more}."
        raise Refusal(f"{len(found):,} names end in `{name}`", remedy, candidates=names)
    near = near_names(index, name)
    remedy = f"Did you mean {', '.join(near)}?" if near else "Look for it with `search`."
    if not index.complete:
        remedy += " Some modules are not fully indexed: `agentkit index` says which."
    raise Refusal(f"no declaration is named `{name}`", remedy, suggestions=near)


def _re_exported(index: Index, name: str) -> list[Declaration]:
    """As `Data.Nat.suc` is, which `Data.Nat` only passes on."""
    module, _, short_name = name.rpartition(".")
    candidates = index.ending_in(short_name) if module in index.entries else []
    passed_on, waiting = {module}, [module] if candidates else []
    while waiting:
        for opening in index.reading(waiting.pop()).openings:
            is_offered = opening.using is None or short_name in opening.using
            is_passed = opening.public and is_offered and short_name not in opening.hiding
            if is_passed and opening.module not in passed_on:
                passed_on.add(opening.module)
                waiting += [opening.module] if opening.module in index.entries else []
    return [each for each in candidates if not passed_on.isdisjoint(_holders(each))]


def _holders(declaration: Declaration) -> list[str]:
    holder = declaration.name.rpartition(".")[0]
    return [holder, holder.rpartition(".")[0]] if declaration.kind == "constructor" else [holder]


def near_names(index: Index, name: str) -> list[str]:
    wanted = name.rpartition(".")[2] or name
    short_names = index.short_names()
    operators = [each for each in short_names if wanted in each.split("_")]
    folded = [each for each in short_names if each.casefold() == wanted.casefold()]
    own = {each.short_name for each in index.declarations(own=True)}
    close = get_close_matches(wanted, own, _SUGGESTED // 2, _CLOSE_ENOUGH)
    close += get_close_matches(wanted, short_names, _SUGGESTED)
    longer = sorted((each for each in short_names if wanted in each), key=len)
    near: list[str] = []
    for each in list(dict.fromkeys([*folded, *operators, *close, *longer]))[:_SUGGESTED]:
        namesakes = index.ending_in(each)
        near += _likeliest(index, [e for e in namesakes if not e.original] or namesakes)[:2]
    return near[:_SUGGESTED]


def _likeliest(index: Index, declarations: list[Declaration]) -> list[str]:
    def unlikeliness(each: Declaration) -> tuple[bool, bool, bool, int]:
        is_own = index.entries[each.module].library.is_own
        return each.private, not is_own, each.kind == "alias", len(each.name)

    return [each.name for each in sorted(declarations, key=unlikeliness)[:_SUGGESTED]]
