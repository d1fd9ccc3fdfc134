"""How far a mean could be off, when values come in groups that resemble each other."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from agentkit.search.postings import Array

_RESAMPLES = 1000


class Interval(Struct, frozen=True):
    """A mean, with its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.3f} [{self.low:.3f}, {self.high:.3f}]"


def mean_interval(values: Array, groups: Sequence[str], seed: int) -> Interval:
    """Whole groups are resampled. Give the differences of two methods for a paired interval."""
    _, group_of = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(group_of, values), np.bincount(group_of)
    drawn = np.random.default_rng(seed).integers(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])
    return Interval(*(round(float(each), 3) for each in (values.mean(), low, high)))
