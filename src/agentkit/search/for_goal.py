"""Finds what may fill a hole, and asks Agda whether it does."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from agentkit.checkers.declarations import Declaration
from agentkit.drivers.base import Driver, Session
from agentkit.drivers.holes import addressed_hole
from agentkit.drivers.types import Address, Hole
from agentkit.process.task import Task
from agentkit.search.catalogue import Catalogue
from agentkit.search.fitting import Fitting, Lemma, fit
from agentkit.search.for_statement import premise_scores, search_for_statement
from agentkit.search.goals import ReadGoal, read_goal
from agentkit.search.imports import Import, ImportSurface, import_of, inner_name, with_imports
from agentkit.search.naming import find_naming, meanings
from agentkit.search.patterns.applying import Application, application
from agentkit.search.patterns.shape import terms_of
from agentkit.search.postings import Array, best, keys_of
from agentkit.search.query import Query, missing_for, module_of
from agentkit.search.results import Results, hit_of, results_of
from agentkit.search.scope import scope_at

MAX_CONFIRMED = 50
# How many of the ranker's best, and of the likest types, are matched against the goal.
_MATCHED = 300
_LONGEST_NOTE = 300
# Where the file's own session must stay loaded, imports are tried in this one.
SPARE_SLOT = 1
_NOT_ASKED = Fitting("undecided", None)


@dataclass
class _Candidate:
    declaration: Declaration
    lemma: Lemma
    is_ranked: bool
    """Whether it is among the ranker's best, and so is listed even if it does not fit."""
    fitting: Fitting = _NOT_ASKED
    needed: Import | None = None

    def try_as(self, name: str, session: Session, hole: Hole) -> None:
        """The term is then respelled as the import line allows."""
        fits, term = fit(session, hole, name, self.lemma)
        if term and self.needed:
            term = self.needed.spelling + term.removeprefix(name)
        self.fitting = Fitting(fits, term)


def search_for_goal(
    catalogue: Catalogue,
    query: Query,
    driver: Driver,
    file: Path,
    address: Address,
    task: Task,
    *,
    slot: int = SPARE_SLOT,
) -> Results:
    """What fits comes first. The rest is in the ranker's order, and may serve for a step."""
    if not catalogue.has_shapes:
        return search_for_statement(catalogue, query, file, address.line, task)
    module, limit = module_of(catalogue, file), min(query.limit, MAX_CONFIRMED)
    with driver.session(file, task) as session:
        session.require_loaded()
        hole = addressed_hole(session.state.holes, address)
        shown = session.goal(hole, "Instantiated")
        goal = read_goal(catalogue.index, module, hole.span.start.line, shown)
        candidates, total = _candidates(catalogue, query, module, hole, goal, task)
        surface = ImportSurface(catalogue, module)
        for each in candidates:
            _try_in_scope(catalogue, session, hole, surface, each)

    def load(imports: list[str]) -> AbstractContextManager[Session]:
        return driver.session(file, task, content=with_imports(file, module, imports), slot=slot)

    note = _try_with_imports(load, hole, [*_not_yet_tried(catalogue, candidates).items()])
    kept = [each for each in candidates if each.fitting.fits != "no" or each.is_ranked]
    kept.sort(key=lambda each: each.fitting.fits != "yes")
    hits = [
        msgspec.structs.replace(
            hit_of(catalogue, each.declaration, each.needed and each.needed.line),
            **each.fitting._asdict(),
        )
        for each in kept[:limit]
    ]
    results = results_of(hits, max(total, len(kept)), missing_for(catalogue, module))
    return msgspec.structs.replace(results, goal=" ".join(shown.type.split()), note=note)


def _candidates(
    catalogue: Catalogue, query: Query, module: str, hole: Hole, goal: ReadGoal, task: Task
) -> tuple[list[_Candidate], int]:
    """The ranker's best, then others that conclude the goal; and how many there were to rank."""
    limit = min(query.limit, MAX_CONFIRMED)
    scope = scope_at(catalogue, module, hole.span.start.line)
    scores, premises = premise_scores(catalogue, query, goal.statement, scope, task)
    applications = dict(_applications(catalogue, goal, scores, np.isfinite(scores)))
    ranked = best(scores, premises, limit).tolist()
    closest = sorted(applications, key=lambda row: (-applications[row].promise, -scores[row]))
    candidates = [
        _Candidate(
            catalogue.declaration(row),
            Lemma(catalogue.shape(row), applications.get(row), tuple(goal.context)),
            row in ranked,
        )
        for row in dict.fromkeys([*ranked, *closest[:limit]])
    ]
    return candidates, int(premises.sum())


def _applications(
    catalogue: Catalogue, goal: ReadGoal, scores: Array, allowed: Array
) -> Iterator[tuple[int, Application]]:
    likeness = catalogue.tables.shapes.cosine(keys_of(terms_of(goal.shape)))
    rows = {*best(scores, allowed, _MATCHED).tolist(), *best(likeness, allowed, _MATCHED).tolist()}
    for row in sorted(rows):
        if found := application(catalogue.shape(row), goal.shape, goal.context):
            yield row, found


def _try_in_scope(
    catalogue: Catalogue,
    session: Session,
    hole: Hole,
    surface: ImportSurface,
    candidate: _Candidate,
) -> None:
    """If the hole cannot name it yet, this only chooses its import line."""
    index, declaration = catalogue.index, candidate.declaration
    rendering = find_naming(session, hole, index, surface, declaration).rendering
    # Through its module's full name, a line that opens it reads better than no line at all.
    is_long = rendering is None or rendering.text.startswith(f"{rendering.via}.")
    if is_long and declaration.module != surface.module:
        outermost = inner_name(declaration).partition(".")[0]
        own_names = {each.short_name for each in index.module(surface.module).declarations}
        clashes = outermost in own_names or bool(meanings(session, outermost, hole))
        if rendering is None or not clashes:
            candidate.needed = import_of(declaration, qualified=clashes)
    if rendering:
        candidate.try_as(rendering.text, session, hole)


def _not_yet_tried(
    catalogue: Catalogue, candidates: list[_Candidate]
) -> dict[str, list[_Candidate]]:
    """By module. Agda refuses to import one that has holes or faults."""
    waiting: dict[str, list[_Candidate]] = {}
    for each in candidates:
        module = each.declaration.module
        is_sound = catalogue.index.entries[module].status == "checked"
        if each.needed and each.fitting is _NOT_ASKED and is_sound:
            waiting.setdefault(module, []).append(each)
    return waiting


def _try_with_imports(
    load: Callable[[list[str]], AbstractContextManager[Session]],
    hole: Hole,
    waiting: list[tuple[str, list[_Candidate]]],
) -> str | None:
    """On a copy that imports their modules. Returns why one could not be imported, if so."""
    if not waiting:
        return None
    with load([module for module, _ in waiting]) as session:
        if (error := session.state.error) is None:
            for each in (each for _, candidates in waiting for each in candidates):
                qualified = import_of(each.declaration, qualified=True).spelling
                each.try_as(qualified, session, session.state.holes[hole.index])
            return None
    if len(waiting) == 1:
        return f"Agda cannot import {waiting[0][0]} here: {error[:_LONGEST_NOTE]}"
    half = len(waiting) // 2
    notes = [_try_with_imports(load, hole, each) for each in (waiting[:half], waiting[half:])]
    return notes[0] or notes[1]
