"""What a search may spend and use."""

import math
from dataclasses import dataclass

from agentkit.drivers.errors import Refusal

DEFAULT_SECONDS = 10.0


@dataclass(frozen=True, kw_only=True)
class Options:
    seconds: float = DEFAULT_SECONDS
    """For each hole, loading and indexing apart."""
    probes: int | None = None
    """For each hole: the most questions to the kept checker."""
    local: bool = False
    """Only names that are in scope unqualified, and no new import."""
    exclude: tuple[str, ...] = ()
    """Lemmas to leave out, with all that rests on them."""
    excludes_twins: bool = False
    """Also whatever has their statement, or the hole's. Without this, a run is a control."""
    jobs: int | None = None
    """How many holes are searched at once. By default, as many as cores and memory allow."""

    def __post_init__(self) -> None:
        if not 0 < self.seconds < math.inf:
            raise Refusal(
                f"a search cannot last {self.seconds:g} seconds", "Give a positive number."
            )
