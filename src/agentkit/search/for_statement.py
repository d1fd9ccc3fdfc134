"""Ranks lemmas for a place in a file. It asks no prover, and so does not say what fits."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from agentkit.checkers.declarations import Declaration
from agentkit.drivers.errors import Refusal
from agentkit.index.index import Index
from agentkit.process.task import Task
from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import Array, best
from agentkit.search.query import Query, missing_for, module_of, query_scores
from agentkit.search.ranker import Ranker
from agentkit.search.results import Results, hit_of, results_of
from agentkit.search.scope import Scope, scope_at
from agentkit.search.sheets import Statement, Trait, statement_of
from agentkit.search.words import name_words

_DEPRECATED = 2


def search_for_statement(
    catalogue: Catalogue, query: Query, file: Path, line: int | None, task: Task
) -> Results:
    """For the declaration at that line, or for the only one that has a hole."""
    index, module = catalogue.index, module_of(catalogue, file)
    holder = holder_at(index, module, line) if line else _only_unfinished(index, module)
    if holder is None:
        raise Refusal(f"no definition of {file.name} is at that place", "Name a line of one.")
    scope = scope_at(catalogue, module, holder.line)
    scores, premises = premise_scores(catalogue, query, stated_by(index, holder), scope, task)
    language = index.language()
    hits = [
        msgspec.structs.replace(
            hit_of(catalogue, each, language.import_line(each, module)), fits="undecided", term=None
        )
        for each in map(catalogue.declaration, best(scores, premises, query.limit))
    ]
    results = results_of(hits, int(premises.sum()), missing_for(catalogue, module))
    return msgspec.structs.replace(results, goal=holder.type)


def premise_scores(
    catalogue: Catalogue, query: Query, statement: Statement, scope: Scope, task: Task
) -> tuple[Array, Array]:
    """Finite for all that the place may use and the query allows; and which are worth listing."""
    ranker = Ranker(catalogue)
    scores = query_scores(catalogue, query, scope.usable & ~catalogue.having(Trait.UNSOUND), task)
    scores += ranker.scores(ranker.features(statement, scope))
    scores -= _DEPRECATED * catalogue.having(Trait.DEPRECATED)
    allowed = np.isfinite(scores)
    return scores, allowed if query else allowed & ranker.candidates(statement, scope)


def stated_by(index: Index, holder: Declaration | None, names: Iterable[str] = ()) -> Statement:
    """A goal that has these declarations in it, with the type and the name of what holds it."""
    names = tuple(names)
    words = tuple(word for name in names for word in name_words(name.rpartition(".")[2]))
    if holder is None:
        return Statement(words, names)
    stated = statement_of(index, holder)
    words += stated.words + name_words(holder.short_name)
    return Statement(words, names + stated.names, stated.context)


def holder_at(index: Index, module: str, line: int) -> Declaration | None:
    """The innermost, which is the last to start."""
    declarations = index.module(module).declarations
    holders = [each for each in declarations if each.line <= line <= each.end_line]
    return max(holders, key=lambda each: (each.kind == "function", each.line), default=None)


def _only_unfinished(index: Index, module: str) -> Declaration:
    found = [each for each in index.module(module).declarations if "hole" in each.marks]
    if len(found) != 1:
        cause = f"{index.shown_path(module)} has holes in {len(found)} definitions"
        raise Refusal(cause, "Name a line of the one that you are proving.")
    return found[0]
