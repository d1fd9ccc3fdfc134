"""Statistics for two solvers that were given the same obligations."""

import math
from statistics import NormalDist
from typing import NamedTuple

SIGNIFICANCE = 0.05
POWER = 0.8

_Z_SIGNIFICANCE = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
_Z_POWER = NormalDist().inv_cdf(POWER)


class Pairs(NamedTuple):
    """Only the obligations on which the two disagree say which is the better."""

    total: int
    only_first: int
    only_second: int

    @property
    def difference(self) -> float:
        """The second's share of solves, less the first's."""
        return (self.only_second - self.only_first) / self.total

    def p_value(self) -> float:
        """McNemar's exact test, two-sided: could fair coins split the disagreements so unevenly?"""
        tosses, fewer = self.only_first + self.only_second, min(self.only_first, self.only_second)
        as_uneven = 2 * sum(math.comb(tosses, heads) for heads in range(fewer + 1))
        return min(1.0, as_uneven / (1 << tosses))

    def interval(self) -> tuple[float, float]:
        """Bonett and Price's. A bootstrap would give no width at all where the two always agree."""
        size = self.total + 2
        first, second = (self.only_first + 1) / size, (self.only_second + 1) / size
        centre = second - first
        margin = _Z_SIGNIFICANCE * math.sqrt((first + second - centre**2) / size)
        return max(-1.0, centre - margin), min(1.0, centre + margin)

    def size_to_show(self, difference: float) -> int:
        """How many pairs show a true difference with `POWER`, if they disagree as often as these.

        Connor's formula, with a continuity correction because the test is exact.
        """
        disagreeing = max((self.only_first + self.only_second) / self.total, difference)
        by_chance = _Z_SIGNIFICANCE * math.sqrt(disagreeing)
        in_truth = _Z_POWER * math.sqrt(disagreeing - difference**2)
        size = ((by_chance + in_truth) / difference) ** 2 + 1 / difference
        # With fewer tosses than this, not even all heads is significant.
        return math.ceil(max(size, math.log2(2 / SIGNIFICANCE) / difference))
