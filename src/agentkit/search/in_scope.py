"""The functions that a place can already name, each typed by Agda, with a count of every cut."""

import re
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from agentkit.checkers.agda.mixfix import parse_type
from agentkit.checkers.declarations import Declaration
from agentkit.checkers.trees import Tree, unqualified, with_numbered_variables
from agentkit.drivers.base import Session
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import Hole
from agentkit.process.task import milliseconds_since
from agentkit.search.by_name import name_scores
from agentkit.search.catalogue import Catalogue
from agentkit.search.goals import read_goal
from agentkit.search.imports import ImportSurface, Rendering
from agentkit.search.naming import find_naming
from agentkit.search.patterns.shape import spelling
from agentkit.search.postings import Array, best
from agentkit.search.ranker import Ranker
from agentkit.search.scope import scope_at
from agentkit.search.sheets import Statement, Trait
from agentkit.search.words import name_words

_MATCHED_TOKEN = 2.0
_TOKEN = re.compile(r"[^\s(){}⦃⦄;]+")
_NO_NAME = re.compile(r"[A-Za-z→∀λ:=_]|\d+|_.*\d")


@dataclass(frozen=True, kw_only=True)
class ScopeQuery:
    name: str = ""
    tokens: tuple[str, ...] = ()
    """A hit has one of them in its type, or within its name."""
    limit: int
    max_probes: int
    excluded_names: Collection[str] = ()
    excluded_statement: str = ""
    only_functions: bool = True


class ScopedHit(NamedTuple):
    declaration: Declaration
    rendering: Rendering
    type: str
    """As Agda prints it at that place."""
    score: float


@dataclass
class ScopeSearch:
    hits: int
    """Those in the whole index that match the query."""
    in_scope: int
    non_function: int
    ranked: int
    excluded: list[tuple[str, str]]
    """Each name, and why: `name`, `statement` or `lane-statement`."""
    pool_ms: int
    asking_ms: int = 0
    probed: int = 0
    questions: int = 0
    rejected: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    """Each name that Agda did not know there, with the spellings tried."""
    accepted: list[ScopedHit] = field(default_factory=list)
    stopped_by: Literal["exhausted", "limit", "maxProbes"] = "exhausted"


def search_in_scope(
    catalogue: Catalogue,
    surface: ImportSurface,
    session: Session,
    hole: Hole | None,
    query: ScopeQuery,
) -> ScopeSearch:
    statement = Statement(tuple(word for each in query.tokens for word in name_words(each)), ())
    if hole:
        goal = session.goal(hole, "Instantiated")
        stated = read_goal(catalogue.index, surface.module, hole.span.start.line, goal).statement
        statement = stated._replace(words=stated.words + statement.words)
    found, rows, scores = _pool(catalogue, surface, hole, query, statement)
    began = time.monotonic()
    for row in rows:
        if len(found.accepted) == query.limit or found.probed == query.max_probes:
            found.stopped_by = "limit" if len(found.accepted) == query.limit else "maxProbes"
            break
        declaration = catalogue.declaration(row)
        if _states(catalogue, declaration.type, query.excluded_statement):
            found.excluded.append((declaration.name, "statement"))
            continue
        rendering, tried = find_naming(session, hole, catalogue.index, surface, declaration)
        types = _types(session, hole, rendering, also_unfolded=bool(query.excluded_statement))
        found.probed += 1
        found.questions += len(tried) + len(types)
        if rendering is None or not types:
            found.rejected.append((declaration.name, tried))
        elif any(_states(catalogue, each, query.excluded_statement) for each in types):
            found.excluded.append((declaration.name, "lane-statement"))
        else:
            found.accepted.append(ScopedHit(declaration, rendering, types[0], float(scores[row])))
    found.asking_ms = milliseconds_since(began)
    return found


def goal_tokens(session: Session, hole: Hole) -> tuple[str, ...]:
    """The goal's words, but no variables, metas, numbers or punctuation."""
    goal = session.goal(hole, "Instantiated")
    variables = {each.name for each in goal.context}
    words = (unqualified(each) for each in _TOKEN.findall(goal.type) if each not in variables)
    return tuple(dict.fromkeys(each.strip("_") for each in words if not _NO_NAME.fullmatch(each)))


def _pool(
    catalogue: Catalogue,
    surface: ImportSurface,
    hole: Hole | None,
    query: ScopeQuery,
    statement: Statement,
) -> tuple[ScopeSearch, list[int], Array]:
    began = time.monotonic()
    scope = scope_at(catalogue, surface.module, hole.span.start.line if hole else None)
    matched = np.full(catalogue.size, int(not query.tokens))
    for token in query.tokens:
        matched += _with_token(catalogue, token)
    by_name = name_scores(catalogue, query.name) if query.name else 0.0
    hits = (matched > 0) & np.isfinite(by_name) & ~catalogue.having(Trait.LOCAL)
    in_scope = hits & scope.usable & catalogue.in_modules(surface.modules)
    named = [
        row
        for row in np.flatnonzero(in_scope).tolist()
        if {catalogue.names[row], catalogue.short_names[row]}.intersection(query.excluded_names)
    ]
    kept = in_scope & ~catalogue.mask_of(named)
    functions = kept
    if query.only_functions:
        is_function = catalogue.having(Trait.FUNCTION) & ~catalogue.having(Trait.UNSOUND)
        functions = kept & is_function[catalogue.tables.original_of]
    ranker = Ranker(catalogue)
    scores = ranker.scores(ranker.features(statement, scope))
    scores += _MATCHED_TOKEN * matched + by_name
    rows = best(scores, functions, catalogue.size).tolist()
    found = ScopeSearch(
        hits=int(hits.sum()),
        in_scope=int(in_scope.sum()),
        non_function=int(kept.sum()) - len(rows),
        ranked=len(rows),
        excluded=[(catalogue.names[row], "name") for row in named],
        pool_ms=milliseconds_since(began),
    )
    return found, rows, scores


def _with_token(catalogue: Catalogue, token: str) -> Array:
    word = unqualified(token).strip("_") or token
    operators = [each.name for each in catalogue.grammar.starting_with(word)]
    in_name = np.fromiter((word in each for each in catalogue.short_names), bool, catalogue.size)
    found: Array = in_name | catalogue.tables.shapes.holding(map(spelling, [token, *operators]))
    return found


def _types(
    session: Session, hole: Hole | None, rendering: Rendering | None, *, also_unfolded: bool
) -> list[str]:
    if rendering is None:
        return []
    try:
        types = [session.type_of(rendering.text, hole, "Instantiated")]
        return [*types, session.type_of(rendering.text, hole)] if also_unfolded else types
    except Rejection:
        return []


def _states(catalogue: Catalogue, text: str, statement: str) -> bool:
    """Whether the two differ only in layout, qualifiers and the names of bound variables."""

    def plain(tree: Tree) -> Tree:
        arguments = tuple(map(plain, tree.arguments))
        return Tree(unqualified(tree.head), arguments, tree.binds, tree.visibility)

    def read(each: str) -> Tree:
        return with_numbered_variables(plain(parse_type(each, catalogue.grammar)))

    return bool(statement) and read(text) == read(statement)
