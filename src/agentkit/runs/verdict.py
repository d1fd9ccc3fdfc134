"""Whether some sources are green. Reuse, `verify`, the hooks and reports all ask here.

The judgement stored last wins. Clocks can be wrong, so each receipt lists those that were stored
before it. Where two do not know of each other, as when they come from two clones, the worse wins.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from agentkit.runs.receipt import OUTSIDE_TREE, Receipt

SourcesState = Literal["green", "outside-tree", "failed", "running", "unfinished", "unknown"]

# The rules that fail any run. Every other rule fails only a strict one.
CONTRADICTIONS = frozenset(
    {"checker-failed", "checker-never-ran", "checker-unfinished", "error-in-output"}
    | {"index-changed", "launcher-failed", "make-failed", "nothing-checked"}
    | {"clock-skew", "other-worktree", "sources-changed", "stale-build"}
)
_BEST_FIRST = ("green", "outside-tree", "failed")


class SourcesVerdict(NamedTuple):
    state: SourcesState
    receipt: Receipt | None = None
    """The one that decides. None only if the state is unknown."""
    running: Receipt | None = None
    """A run in progress. It changes no judgement until it ends."""

    @property
    def green(self) -> Receipt | None:
        return self.receipt if self.state == "green" else None

    @property
    def is_judged(self) -> bool:
        return self.state in _BEST_FIRST


def verdict_for(
    receipts: Iterable[Receipt], sources: str, gate: str | None = None
) -> SourcesVerdict:
    """What the gate of that name, or else the project's first, says of those sources."""
    return verdict_among(
        [
            each
            for each in receipts
            if each.acceptance
            and each.covers(sources)
            and (each.gate == gate if gate else each.primary)
        ]
    )


def verdict_among(receipts: Sequence[Receipt]) -> SourcesVerdict:
    """For acceptance receipts that are known to be of one gate and the same sources."""
    # A run that variables steered says nothing of a run without them.
    receipts = [each for each in receipts if not each.differing_variables()]
    running = last_stored([each for each in receipts if each.verdict == "running"])
    if judgements := [each for each in receipts if _judgement(each)]:
        worst = max(_unsuperseded(judgements), key=_severity)
        return SourcesVerdict(_judgement(worst) or "failed", worst, running)
    if running:
        return SourcesVerdict("running", running, running)
    # Findings that failed a strict run overrule no other judgement, but they are no pass.
    if strict := last_stored([each for each in receipts if each.verdict == "contradicted"]):
        return SourcesVerdict("failed", strict)
    last = last_stored(receipts)
    return SourcesVerdict("unfinished" if last else "unknown", last)


def last_stored(receipts: Sequence[Receipt]) -> Receipt | None:
    """Of receipts on the same sources."""
    return max(_unsuperseded(receipts), key=_ended, default=None)


def _judgement(receipt: Receipt) -> SourcesState | None:
    """None for a run that did not finish, or that failed only because it was strict."""
    if receipt.verdict == "red" or (receipt.verdict == "contradicted" and _is_refuted(receipt)):
        return "failed"
    if OUTSIDE_TREE in receipt.finding_counts:
        return "outside-tree"
    return "green" if receipt.verdict == "green" else None


def _is_refuted(receipt: Receipt) -> bool:
    """Whether the run would have been contradicted without `--strict` too."""
    return (
        not receipt.strict
        or receipt.cause is not None
        or not CONTRADICTIONS.isdisjoint(receipt.contradicted_by)
    )


def _unsuperseded(receipts: Sequence[Receipt]) -> list[Receipt]:
    """Those after which no other is known to have been stored."""
    earlier = {run_id for each in receipts for run_id in each.stored_after or ()}
    # Only an edited store can make each receipt precede another.
    left = [each for each in receipts if each.id not in earlier] or list(receipts)
    # The first release recorded no order, so among its receipts the clock has to decide.
    unordered = sorted((each for each in left if each.stored_after is None), key=_ended)
    return [*unordered[-1:], *(each for each in left if each.stored_after is not None)]


def _severity(receipt: Receipt) -> tuple[int, datetime]:
    return _BEST_FIRST.index(_judgement(receipt) or "failed"), _ended(receipt)


def _ended(receipt: Receipt) -> datetime:
    return receipt.started + timedelta(seconds=receipt.seconds or 0)
