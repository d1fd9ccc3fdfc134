"""agda-mcp's four search tools, under its keys. They read the index, and need no corpus file."""

from agentkit.checkers.declarations import Declaration
from agentkit.drivers.base import Session
from agentkit.drivers.errors import Refusal
from agentkit.drivers.types import Hole
from agentkit.index.corpus.rows import DEFINITION_KINDS, KINDS_WITH_A_BODY
from agentkit.index.index import Index
from agentkit.index.lookup import find_declaration
from agentkit.process.task import Task
from agentkit.search.by_substring import with_name, with_type_text
from agentkit.search.catalogue import Catalogue
from agentkit.search.imports import ImportSurface
from agentkit.search.in_scope import ScopedHit, ScopeQuery, ScopeSearch, goal_tokens
from agentkit.search.in_scope import search_in_scope as search_there
from agentkit.search.query import missing_for, module_of
from agentkit.server.service import Service
from agentkit.server.tools import library
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.diagnostics import shorten
from agentkit.server.tools.sessions import answer_from_session, requested_scope

_PROBES_FOR_EACH = 4


def search_by_name(service: Service, task: Task, request: library.SearchByName) -> object:
    if place := request.in_scope_at:
        there = library.SearchInScope(
            file_path=place.file_path,
            line=place.line,
            column=place.column,
            col=place.col,
            query=library.Wanted(request.pattern),
            limit=request.limit,
            verbose=request.verbose,
        )
        return search_in_scope(service, task, there, only_functions=False)
    catalogue = service.library(".").catalogue(task)
    found = with_name(catalogue, request.pattern, max(request.limit, 1))
    return _bare_array(catalogue, [_row(catalogue.index, each) for each in found])


def search_by_type(service: Service, task: Task, request: library.SearchByType) -> object:
    if not (texts := [*filter(None, [request.pattern]), *request.patterns]):
        raise Refusal("`search_by_type` needs `pattern` or `patterns`", "Give a part of the type.")
    catalogue = service.library(".").catalogue(task)
    found = with_type_text(catalogue, texts, max(request.limit, 1), task, request.qualified)
    rows = [{**_row(catalogue.index, each), "type": shorten(text)} for each, text in found]
    return _bare_array(catalogue, rows)


def get_dependencies(service: Service, task: Task, request: library.GetDependencies) -> Answer:
    index = service.library(".").index(task)
    declaration = find_declaration(index, request.name)
    neighbours = map(index.get, declaration.uses if request.expand else ())
    return {
        "name": declaration.name,
        "type": declaration.type,
        "dependencies": declaration.statement_uses,
        "proofDependencies": declaration.proof_uses,
        "neighbors": [_row(index, each) for each in neighbours if each],
        "complete": declaration.module not in index.missing,
    }


def search_in_scope(
    service: Service, task: Task, request: library.SearchInScope, only_functions: bool = True
) -> Answer:
    _, file = service.source(request.file_path)
    catalogue = service.library(request.file_path).catalogue(task, file)
    surface = ImportSurface(catalogue, module_of(catalogue, file))

    def ask(session: Session) -> Answer:
        session.require_loaded()
        hole, scope = requested_scope(session, request)
        found = _searched(catalogue, surface, session, hole, request, only_functions)
        return {"scope": scope, **found}

    return {
        "imports": list(dict.fromkeys(each.module for each in surface.imports)),
        "scope": "toplevel",
        "results": [],
        "complete": not missing_for(catalogue, surface.module),
        **answer_from_session(service, task, request, ask),
    }


def _searched(
    catalogue: Catalogue,
    surface: ImportSurface,
    session: Session,
    hole: Hole | None,
    request: library.SearchInScope,
    only_functions: bool,
) -> Answer:
    wanted, source = request.query or library.Wanted(), "given"
    if not (wanted.name or wanted.tokens):
        wanted, source = library.Wanted(tokens=goal_tokens(session, hole) if hole else ()), "goal"
    if not (wanted.name or wanted.tokens):
        cause = "the goal names nothing to search for" if hole else "there is no hole at that place"
        message = f"No `query` was given, and {cause}. Give `query`, with `name` or `tokens`."
        return {"error": {"stage": "query", "code": None, "message": message}}
    limit, unwanted = max(request.limit, 1), request.exclude or library.Unwanted()
    probes = _PROBES_FOR_EACH * limit if request.max_probes is None else request.max_probes
    query = ScopeQuery(
        name=wanted.name,
        tokens=wanted.tokens,
        limit=limit,
        max_probes=max(probes, limit),
        excluded_names=unwanted.names,
        excluded_statement=unwanted.statement,
        only_functions=only_functions,
    )
    found = search_there(catalogue, surface, session, hole, query)
    return {
        "query": {"name": wanted.name or None, "tokens": wanted.tokens, "source": source},
        "results": [_scoped_row(catalogue.index, each) for each in found.accepted],
        "ledger": _ledger(found),
        "timing": {"poolMs": found.pool_ms, "laneMs": found.asking_ms},
    }


def _bare_array(catalogue: Catalogue, rows: list[Answer]) -> list[Answer]:
    """An array has no place for `complete`, so each row says it, and an empty one is refused."""
    if not (missing := catalogue.missing):
        return rows
    if not rows:
        raise Refusal(
            f"nothing matches so far, but Agda has not read {len(missing):,} of the modules",
            "`search` names them, and `agentkit index` says why. If a build is running, ask again.",
            complete=False,
        )
    return [{**each, "complete": False} for each in rows]


def _row(index: Index, declaration: Declaration) -> Answer:
    kind = (index.get(index.original(declaration.name)) or declaration).kind
    return {
        "prettyQname": declaration.name,
        "type": shorten(declaration.type),
        "defKind": DEFINITION_KINDS.get(kind, kind),
        "module": declaration.module,
        "hasBody": kind in KINDS_WITH_A_BODY,
    }


def _scoped_row(index: Index, hit: ScopedHit) -> Answer:
    row = _row(index, hit.declaration)
    return {
        **row,
        "rendering": hit.rendering.text,
        "type": shorten(hit.type),
        "via": {"module": hit.rendering.via, "rung": hit.rendering.rung},
        "corpusType": row["type"],
        "score": round(hit.score, 2),
    }


def _ledger(found: ScopeSearch) -> Answer:
    return {
        "hits": found.hits,
        "inScope": found.in_scope,
        "outOfScope": found.hits - found.in_scope,
        "excluded": [{"prettyQname": name, "reason": why} for name, why in found.excluded],
        "nonFunction": found.non_function,
        "ranked": found.ranked,
        "probed": found.probed,
        "laneCalls": found.questions,
        "laneRejected": [{"prettyQname": name, "tried": tried} for name, tried in found.rejected],
        "accepted": len(found.accepted),
        "truncated": found.stopped_by != "exhausted",
        "stoppedBy": found.stopped_by,
    }
