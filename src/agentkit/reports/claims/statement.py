"""What a stretch of text says, before any run is consulted."""

from dataclasses import dataclass
from typing import Literal

# How far "about" stretches a figure.
APPROXIMATION = 0.2

ClaimKind = Literal["calls", "failures", "seconds", "gate"]
Sense = Literal["failed", "rejected", "refused", "each", "slowest", "typical", "sum"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Statement:
    start: int
    end: int
    """With `start`, the words that make it, as offsets in the block's text."""
    kind: ClaimKind
    tool: str | None
    low: float
    high: float | None
    approximate: bool = False
    firm: bool = True
    """False where the wording allows another reading. Such a statement is never contradicted."""
    total: bool = False
    """It speaks of the whole session; of a gate, that it speaks of the final state."""
    sense: Sense | None = None
    """Which failures it counts, or which durations it gives."""
    among: float | None = None
    """The number of calls that "none failed" speaks of, if it gives one."""
    gate: str | None = None
    """The gate's name or command, if it gives one."""
    step: float = 0
    """What a duration was rounded to, in seconds."""
