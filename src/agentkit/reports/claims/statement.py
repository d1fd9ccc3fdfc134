"""What a stretch of text says, before any run is consulted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agentkit.reports.facts.listing import RunFact

# How far "about" stretches a figure.
APPROXIMATION = 0.2

ClaimKind = Literal["calls", "failures", "seconds", "gate", "successes", "fact", "link"]
Outcome = Literal["ok", "failed", "rejected", "refused", "broken"]
Sense = Outcome | Literal["each", "slowest", "typical", "sum", "part", "unclear"]


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    """With `start`, the words that make it, as offsets in the block's text."""
    kind: ClaimKind
    tool: str | None
    low: float = 0
    high: float | None = 0
    approximate: bool = False
    firm: bool = True
    """False where the wording allows another reading. Such a statement is never contradicted."""
    total: bool = False
    """It speaks of the whole session; of a gate, that it speaks of the final state."""
    presumed: bool = False
    """No word makes it a total, so a second count nearby makes it a part."""
    role: Literal["whole", "share", "addition", "instance"] | None = None
    """The 11 of "3 of the 11"; the 5 of "12 calls: five on…"; "twice more", which only a sum
    can confirm; or the outcome of one call, as in "on the barrel, green"."""
    inferred: bool = False
    """Its sentence does not name the tool."""
    others: tuple[float, ...] = ()
    """What the parts near a count add up to."""
    other_times: tuple[tuple[float, float], ...] = ()
    """The report's other durations of the same calls, each as a range."""
    sense: Sense | None = None
    """Which failures it counts, or which durations it gives. `unclear` may be of no call."""
    among: float | None = None
    """The number of calls that "none failed" speaks of, if it gives one."""
    gate: str | None = None
    """The gate's name or command, if it gives one."""
    steps: tuple[float, ...] = (0,)
    """What each figure was rounded to."""
    nth: int | None = None
    """The index of the one call that it speaks of, as "the first" does."""
    values: tuple[float, ...] = ()
    """Each duration of a list; of an outcome, the duration of its call."""
    about: str | None = None
    """The kind of run that it speaks of."""
    facts: Sequence[RunFact] = ()
    """The facts that its words fit."""
    name: str | None = None
    """The name of which it says that a fact holds."""
