"""Ranks the declarations that a proof of a statement may need. It knows nothing of any prover.

ranker = Ranker(catalogue)
scope = scope_at(catalogue, module, line)
rows = ranker.premises(catalogue.statement(row), scope, count=20)
"""

import numpy as np

from agentkit.search.catalogue import Catalogue
from agentkit.search.postings import Array, best, keys_of
from agentkit.search.scope import Scope
from agentkit.search.sheets import Statement, Trait
from agentkit.search.weights import Weights

_NEIGHBOURS = 40
# What more statements than this name is vocabulary, such as `_+_`, and no lemma.
_MOST_STATEMENTS = 1


class Ranker:
    def __init__(self, catalogue: Catalogue, weights: Weights | None = None) -> None:
        self._catalogue = catalogue
        self._weights = (weights or catalogue.weights).vector()
        tables = catalogue.tables
        self.lemmas: Array = catalogue.having(Trait.LEMMA) & ~catalogue.having(Trait.UNSOUND)
        """The rows that are ever a premise."""
        self.lemmas &= tables.in_statements <= _MOST_STATEMENTS
        outermost = ~catalogue.having(Trait.LOCAL | Trait.ALIAS)
        self._proved = (np.diff(tables.proof_starts) > 0) & outermost
        self._positions = np.cumsum(outermost)

    def premises(self, statement: Statement, scope: Scope, count: int) -> list[int]:
        """Rows of the catalogue, the best first."""
        scores = self.scores(self.features(statement, scope))
        return [int(row) for row in best(scores, self.candidates(statement, scope), count)]

    def candidates(self, statement: Statement, scope: Scope) -> Array:
        candidates: Array = self.lemmas & scope.usable
        candidates[self._catalogue.originals(statement.names)] = False
        return candidates

    def scores(self, features: Array) -> Array:
        # Not `@`, whose threads cost more than they save on so little.
        scores: Array = np.einsum("f,fr->r", self._weights, expanded(features))
        return scores

    def features(self, statement: Statement, scope: Scope) -> Array:
        """A line for each of `Weights`' fields, in order, with values from 0 to 1."""
        catalogue, tables = self._catalogue, self._catalogue.tables
        named = catalogue.originals(statement.names)
        terms = [*keys_of(statement.words), *named]
        wording = tables.statements.bm25(terms)
        wording /= wording[self.candidates(statement, scope)].max(initial=1e-6)
        by_names = tables.surroundings.cosine({*named, *catalogue.originals(statement.context)})
        overlap, by_wording = by_names, tables.statements.cosine(terms)
        if structure := keys_of(statement.structure):
            overlap = (by_names + tables.shapes.coverage(structure)) / 2
            by_wording = (by_wording + tables.shapes.cosine(structure)) / 2
        nearness = np.zeros(catalogue.size, np.float32)
        if scope.above:
            positions = self._positions[scope.above.start : scope.above.stop]
            nearness[scope.above.start : scope.above.stop] = (positions[-1] + 1 - positions) ** -0.5
        return np.stack(
            [
                wording.clip(max=1),
                overlap,
                self._votes(by_wording, scope),
                self._votes(by_names, scope),
                nearness,
            ]
        )

    def _votes(self, likeness: Array, scope: Scope) -> Array:
        """The share of the likest statements whose proofs use each row."""
        neighbours = best(likeness, self._proved & scope.existing & (likeness > 0), _NEIGHBOURS)
        strengths = likeness[neighbours] ** 2
        votes = np.zeros(self._catalogue.size, np.float32)
        for row, strength in zip(neighbours, strengths / strengths.sum(initial=1e-6), strict=True):
            votes[self._catalogue.proof_uses(row)] += strength
        return votes


def expanded(features: Array) -> Array:
    """Each feature and then each one's square root, which lets a linear model bend."""
    return np.concatenate([features, np.sqrt(features)])
