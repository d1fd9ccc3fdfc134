"""Lemmas from all of the index. Their modules are imported, and the matchers then try again."""

from collections.abc import Iterator

from agentkit.checkers.agda.reading.lexer import options_in
from agentkit.checkers.trees import unqualified
from agentkit.drivers.agda.statements import imported_modules
from agentkit.prove.library import Library
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Proposal
from agentkit.prove.terms import heads
from agentkit.search.catalogue import Catalogue
from agentkit.search.imports import import_of
from agentkit.search.patterns.shape import edge, spelling
from agentkit.search.ranker import Ranker
from agentkit.search.scope import Scope, allow_import
from agentkit.search.sheets import Statement, Trait
from agentkit.search.words import name_words

_RANKED, _LEMMAS, _MODULES = 60, 16, 3


def propose(situation: Situation) -> Iterator[Proposal]:
    workshop, library = situation.workshop, situation.workshop.library
    if workshop.options.local or workshop.account.retrieved:
        return
    with workshop.account.apart():
        catalogue = library.catalogue()
        scope = _scope(library, catalogue)
    modules: list[str] = []
    wanted: list[str] = []
    for row in Ranker(catalogue).premises(_statement(situation), scope, _RANKED):
        lemma = catalogue.declaration(row)
        qualifier = library.qualifiers.get(lemma.module, lemma.module)
        name = qualifier + import_of(lemma, qualified=True).spelling.removeprefix(lemma.module)
        is_new = lemma.module not in (*modules, *library.qualifiers)
        is_at_hand = situation.premises.type_of(name) or situation.premises.type_of(
            lemma.short_name
        )
        if is_at_hand or len(wanted) == _LEMMAS or (is_new and len(modules) == _MODULES):
            continue
        workshop.account.retrieved.add(lemma.name)
        if workshop.allows(name, lemma):
            wanted.append(name)
            modules += [lemma.module] * is_new
    situation.premises.expected = wanted
    workshop.imports = modules
    yield from ()


def _statement(situation: Situation) -> Statement:
    """The goal is unfolded, and lemmas are not. So the signature's names count as well."""
    workshop, target = situation.workshop, situation.target
    signature = workshop.obligation.signature
    written = (
        (each.text for each in signature.words[1:] if each.role == "name") if signature else ()
    )
    stated = {each for name in written for each in (name, f"_{name}_") if workshop.meanings(each)}
    names = stated.union(heads(target)) - {*situation.variables}
    own = sorted(each for each in names if each[0] not in "@→λ")
    meanings = (meaning for each in own for meaning in workshop.meanings(each))
    found = filter(None, map(workshop.library.declaration, meanings))
    words = (e for name in (*own, workshop.obligation.name) for e in name_words(unqualified(name)))
    structure = {spelling(each) for each in own} | {
        edge(spelling(parent.head), spelling(child.head))
        for parent in target.walk()
        for child in parent.arguments
        if parent.head in own and child.head in own
    }
    return Statement(tuple(words), (*own, *(each.name for each in found)), (), tuple(structure))


def _scope(library: Library, catalogue: Catalogue) -> Scope:
    """The modules that Agda has checked, whose options allow it, and that close no cycle."""
    index, file = library.index, library.file
    own = index.module_at(file.path)
    barred = {own, *index.importers_of(own)} if own else set()
    hosts = (each.library for each in index.entries.values() if each.library.is_own)
    host = index.entries[own].library if own else next(hosts, None)
    ours = {*options_in(file.code.text), *(host.options if host else ())}
    imported = imported_modules(file.statements)
    modules = frozenset(
        name
        for name, theirs in zip(catalogue.tables.modules, catalogue.tables.options, strict=True)
        if name not in barred and (entry := index.entries.get(name)) and entry.status == "checked"
        if name in imported or allow_import(ours, {*entry.library.options, *theirs})
    )
    existing = catalogue.in_modules(modules)
    unusable = catalogue.having(Trait.PRIVATE | Trait.LOCAL | Trait.DEPRECATED)
    return Scope(modules, existing, existing & ~unusable, range(0))
