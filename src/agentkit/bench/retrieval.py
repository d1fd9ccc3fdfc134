"""How many of a proof's lemmas each method puts in its top ten, given only the statement."""

import random
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from agentkit.bench.baseline import LearnedBm25
from agentkit.bench.bootstrap import Interval, mean_interval
from agentkit.errors import AgentkitError
from agentkit.index.index import Index
from agentkit.process.task import Task
from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import Array, best, keys_of
from agentkit.search.ranker import Ranker, expanded
from agentkit.search.scope import scope_at
from agentkit.search.sheets import Statement, Trait
from agentkit.search.weights import Weights, fit_weights
from agentkit.search.words import name_words

TOP = 10
RANKER = "ranker"
_WITH_NAME = "ranker, told the lemma's name"
_REFITTED = "ranker, refitted on the other half of the modules"
# Weights are fitted on the rows that any one feature puts this high.
_POOL = 100


class Method(Struct, frozen=True):
    name: str
    recall: Interval
    other_files: float | None
    """Recall of the premises from other files, among candidates from other files."""
    ranker_lead: Interval
    """The ranker's recall less this method's, on the same queries."""


class Retrieval(Struct, frozen=True, kw_only=True):
    digest: str
    """Of the index."""
    queries: int
    modules: int
    premises: float
    """For each query, on average."""
    candidates: int
    unresolved: int
    """How many of the modules asked of were read only as text."""
    methods: list[Method]
    fitted: Weights | None
    """On all of these queries."""


class _Query(NamedTuple):
    module: str
    premises: Array
    is_near: Array
    """For each premise, whether it is in the query's own file."""
    candidates: int
    pool: Array
    pool_is_near: Array
    pool_features: Array
    recalls: dict[str, tuple[float, float]]
    """By method: of all premises, and of those from other files, which is NaN if it has none."""

    @property
    def half(self) -> int:
        return zlib.crc32(self.module.encode()) % 2


def asked_modules(index: Index, library: str | None, skipped: Sequence[str]) -> list[str]:
    """The project's own, or a dependency's."""
    entries = index.entries.values()
    names = sorted({each.library.name for each in entries})
    if library is not None and library not in names:
        raise AgentkitError(f"no library is called `{library}`", f"There are: {', '.join(names)}.")
    modules = [
        e.name for e in entries if e.library.name == library or (e.library.is_own and not library)
    ]
    for each in skipped:
        kept = [name for name in modules if not f"{name}.".startswith(f"{each}.")]
        if kept == modules:
            raise AgentkitError(f"there is no module `{each}` to skip", "Name one such as `A.B`.")
        modules = kept
    return modules


def measure_retrieval(
    catalogue: Catalogue, modules: Sequence[str], count: int, seed: int, task: Task
) -> Retrieval:
    """On up to `count` lemmas of these modules."""
    ranker = Ranker(catalogue)
    rows = list(_lemmas_with_premises(catalogue, ranker, modules))
    if not rows:
        raise AgentkitError(
            "no lemma of these modules uses another, so there is nothing to measure",
            "Run it in a larger library, or name a dependency with `--library`.",
        )
    rows = sorted(random.Random(seed).sample(rows, min(count, len(rows))))
    queries = []
    baseline = LearnedBm25([catalogue.declaration(row) for row in range(catalogue.size)])
    for done, row in enumerate(rows):
        task.stop_if_cancelled()
        task.activity = f"Ranking premises: {done} of {len(rows)} lemmas"
        queries.append(_ask(catalogue, ranker, baseline, row))
    _add_refitted(queries)
    return Retrieval(
        digest=catalogue.index.digest,
        queries=len(queries),
        modules=len({each.module for each in queries}),
        premises=round(float(np.mean([len(each.premises) for each in queries])), 1),
        candidates=round(float(np.mean([each.candidates for each in queries]))),
        unresolved=len(set(modules).intersection(catalogue.missing)),
        methods=[_summary(name, queries, seed) for name in queries[0].recalls],
        fitted=_fitted(queries),
    )


def _lemmas_with_premises(
    catalogue: Catalogue, ranker: Ranker, modules: Sequence[str]
) -> Iterator[int]:
    asked = ranker.lemmas & catalogue.in_modules(modules) & ~catalogue.having(Trait.DEPRECATED)
    for row in np.flatnonzero(asked).tolist():
        if ranker.lemmas[catalogue.proof_uses(row)].any():
            statement = catalogue.statement(row)
            if statement.names and len(_premises(catalogue, ranker, row, statement)):
                yield row


def _premises(catalogue: Catalogue, ranker: Ranker, row: int, statement: Statement) -> Array:
    used = catalogue.proof_uses(row)
    return np.setdiff1d(used[ranker.lemmas[used]], catalogue.originals(statement.names))


def _ask(catalogue: Catalogue, ranker: Ranker, baseline: LearnedBm25, row: int) -> _Query:
    declaration, tables = catalogue.declaration(row), catalogue.tables
    statement = catalogue.statement(row)
    scope = scope_at(catalogue, declaration.module, declaration.line)
    candidates = ranker.candidates(statement, scope)
    premises = _premises(catalogue, ranker, row, statement)
    is_near = tables.module_of == tables.module_of[row]
    features = ranker.features(statement, scope)
    named = statement._replace(words=statement.words + name_words(declaration.short_name))
    consulted = np.repeat(scope.existing, np.diff(tables.proof_starts))
    scores = {
        RANKER: ranker.scores(features),
        _WITH_NAME: ranker.scores(ranker.features(named, scope)),
        "BM25": tables.statements.bm25(keys_of(statement.words)),
        "BM25 with resolved names": features[0],
        "narya-mcp's BM25, told the comment": baseline.scores(
            f"{declaration.doc} {declaration.type}"
        ),
        "nearest proofs": features[2],
        "the declarations above": features[4],
        "popularity": np.bincount(tables.proof_uses[consulted], minlength=catalogue.size),
    }
    rows = np.flatnonzero(candidates)
    pool = np.unique(
        np.concatenate([best(each, candidates & (each > 0), _POOL) for each in features])
    )
    query = _Query(
        declaration.module,
        premises,
        is_near[premises],
        len(rows),
        pool,
        is_near[pool],
        expanded(features[:, pool]),
        {},
    )
    for name, each in scores.items():
        query.recalls[name] = _recalls(query, rows, each[rows], is_near[rows])
    return query


def _recalls(query: _Query, rows: Array, scores: Array, is_near: Array) -> tuple[float, float]:
    def recall(allowed: Array, premises: Array) -> float:
        top = rows[best(scores, allowed & (scores != 0), TOP)]
        return float(np.isin(premises, top).mean()) if len(premises) else np.nan

    everywhere = np.ones(len(rows), bool)
    return recall(everywhere, query.premises), recall(~is_near, query.premises[~query.is_near])


def _fitted(queries: Sequence[_Query]) -> Weights | None:
    examples = [(each.pool_features, np.isin(each.pool, each.premises)) for each in queries]
    examples = [(features, right) for features, right in examples if right.any()]
    return fit_weights(examples) if examples else None


def _add_refitted(queries: Sequence[_Query]) -> None:
    """Nothing, if either half has nothing to fit on."""
    even, odd = (_fitted([each for each in queries if each.half == half]) for half in (0, 1))
    if even and odd:
        for each in queries:
            scores = (even if each.half else odd).vector() @ each.pool_features
            each.recalls[_REFITTED] = _recalls(each, each.pool, scores, each.pool_is_near)


def _summary(name: str, queries: Sequence[_Query], seed: int) -> Method:
    modules = [each.module for each in queries]
    recalls, elsewhere = np.array([each.recalls[name] for each in queries]).T
    ours = np.array([each.recalls[RANKER][0] for each in queries])
    elsewhere = elsewhere[~np.isnan(elsewhere)]
    return Method(
        name,
        mean_interval(recalls, modules, seed),
        round(float(elsewhere.mean()), 3) if len(elsewhere) else None,
        mean_interval(ours - recalls, modules, seed),
    )
