"""A search by words, name and type pattern together. A hit must satisfy all that are given."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from agentkit.drivers.errors import Refusal
from agentkit.process.task import Task
from agentkit.search.by_name import name_scores, near_names
from agentkit.search.by_text import text_scores
from agentkit.search.by_type import pattern_scores
from agentkit.search.catalogue import Catalogue
from agentkit.search.imports import import_lines
from agentkit.search.postings import Array, best
from agentkit.search.results import Hit, Results, hit_of, results_of
from agentkit.search.scope import scope_at

MAX_QUERY_CHARACTERS = 1000
# Scores by words run to about 20, and those by pattern or name to about 8.
WORDS_WEIGHT = 0.5


@dataclass(frozen=True, kw_only=True)
class Query:
    words: str = ""
    name: str = ""
    pattern: str = ""
    limit: int = 10

    def __post_init__(self) -> None:
        for text in (self.words, self.name, self.pattern):
            if len(text) > MAX_QUERY_CHARACTERS:
                raise Refusal(
                    f"the query has {len(text):,} characters, and the limit is "
                    f"{MAX_QUERY_CHARACTERS:,}",
                    "Shorten it. In a pattern, write `_` for the parts that do not matter.",
                )

    def __bool__(self) -> bool:
        return bool(f"{self.words}{self.name}{self.pattern}".strip())

    def require_something(self) -> None:
        if not self:
            remedy = "Give words, a part of a name, a type pattern or a hole."
            raise Refusal("there is nothing to search for", remedy)


def search(catalogue: Catalogue, query: Query, task: Task, within: Path | None = None) -> Results:
    """`within` keeps what that file has, or may import."""
    query.require_something()
    allowed, missing, module = np.ones(catalogue.size, bool), list(catalogue.missing), None
    if within:
        module = module_of(catalogue, within)
        allowed, missing = scope_at(catalogue, module).usable, missing_for(catalogue, module)
    scores = query_scores(catalogue, query, allowed, task) + catalogue.standing
    found, import_line = np.isfinite(scores), import_lines(catalogue, module)
    hits, total = list[Hit](), int(found.sum())
    for row in best(scores, found, total).tolist():
        if len(hits) == query.limit:
            break
        line = import_line(declaration := catalogue.declaration(row))
        if line and _repeats_a_hit(catalogue, row, found):
            total -= 1
        else:
            hits.append(hit_of(catalogue, declaration, line))
    results = results_of(hits, total, missing)
    if not hits and (name := (query.name or query.words).strip()):
        return msgspec.structs.replace(results, near=near_names(catalogue, name))
    return results


def _repeats_a_hit(catalogue: Catalogue, row: int, found: Array) -> bool:
    """Whether it is a generic lemma that a barrel module passes on under the same name."""
    if (source := catalogue.tables.original_of[row]) == row or not found[source]:
        return False
    alias, original = catalogue.declaration(row), catalogue.declaration(source)
    is_same = (alias.short_name, alias.type) == (original.short_name, original.type)
    return is_same and bool(alias.parameters) and not original.private


def query_scores(catalogue: Catalogue, query: Query, allowed: Array, task: Task) -> Array:
    """Minus infinity for the rows that are not allowed, or fail a part of the query."""
    scores = np.where(allowed, 0.0, -np.inf)
    if name := query.name.strip():
        scores += name_scores(catalogue, name)
    if query.words.strip():
        scores += WORDS_WEIGHT * text_scores(catalogue, query.words)
    if query.pattern.strip():
        scores += pattern_scores(catalogue, query.pattern, np.isfinite(scores), task)
    return scores


def module_of(catalogue: Catalogue, file: Path) -> str:
    if (module := catalogue.index.module_at(file)) is None:
        if catalogue.index.pending:
            raise Refusal(
                f"{file} is not in the index, which is still being built",
                "Ask again later, or without the file. It has to lie beneath an include folder.",
            )
        raise Refusal(
            f"{file} is no module of the indexed libraries",
            "Name a source file beneath one of the library's include folders.",
        )
    return module


def missing_for(catalogue: Catalogue, module: str) -> list[str]:
    """A module that imports this one can hold no answer for it."""
    importers = catalogue.index.importers_of(module)
    return [each for each in catalogue.missing if each not in importers]
