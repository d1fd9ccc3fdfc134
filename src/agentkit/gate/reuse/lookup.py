"""What the stored receipts say about the sources as they stand."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from agentkit.gate.definition import Gate
from agentkit.gate.reuse.fingerprints import configuration_digest, toolchain_digest
from agentkit.project.project import Project
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.sources.snapshot import Snapshot, working_snapshot

RECEIPTS_SEARCHED = 1000
"""The newest. An older green receipt is not found, which only costs a run."""
OUTSIDE_TREE = "outside-tree"

_Test = Callable[[Receipt], bool]


class GateState(NamedTuple):
    """The newest receipts of the project's first gate for these sources, from any worktree."""

    snapshot: Snapshot | None
    """None outside a repository, where no receipt can be matched to the sources."""
    green: Receipt | None = None
    running: Receipt | None = None
    latest: Receipt | None = None
    """Whatever its verdict. It may be a red one that came after `green`."""


def gate_state(project: Project) -> GateState:
    if (snapshot := working_snapshot(project)) is None:
        return GateState(None)
    receipts = _newest(
        project, snapshot.sources, lambda each: each.primary, lambda each: each.passed
    )
    return GateState(
        snapshot,
        green=next((each for each in receipts if each.passed), None),
        running=next((each for each in receipts if each.verdict == "running"), None),
        latest=next(iter(receipts), None),
    )


def reusable_receipt(project: Project, gate: Gate, snapshot: Snapshot) -> Receipt | None:
    """The latest judgement of the same sources in the same way, if it was green."""
    if not gate.acceptance:
        return None
    key = (gate.name, configuration_digest(project, gate), toolchain_digest(project, gate))

    def is_alike(each: Receipt) -> bool:
        return (each.gate, each.configuration, each.toolchain) == key and _is_a_judgement(each)

    latest = next(iter(_newest(project, snapshot.sources, is_alike, is_alike)), None)
    if latest and vouches_for_a_commit(latest) and not (gate.strict and latest.findings):
        return latest
    return None


def last_sighting(project: Project, receipt: Receipt) -> Receipt | None:
    """The latest run of that gate, on the same sources, in which the checker was seen."""

    def saw_it(each: Receipt) -> bool:
        return each.configuration == receipt.configuration and bool(each.checker_runs)

    found = _newest(project, receipt.sources, saw_it, saw_it) if receipt.sources else []
    return next(iter(found), None)


def vouches_for_a_commit(receipt: Receipt) -> bool:
    """Not if it needed a file that git ignores."""
    return (
        receipt.acceptance
        and receipt.verdict == "green"
        and OUTSIDE_TREE not in receipt.finding_counts
    )


def _is_a_judgement(receipt: Receipt) -> bool:
    if receipt.verdict == "contradicted":
        # Findings alone fail a strict run, but one with a cause saw the checker fail.
        return not receipt.strict or receipt.cause is not None
    return receipt.verdict in ("green", "red")


def _newest(project: Project, sources: str, wanted: _Test, enough: _Test) -> list[Receipt]:
    """Acceptance receipts for those sources, the newest first, back to one that is enough."""
    found, horizon = [], None
    for each in islice(Store(project.checkout).runs(Receipt, newest_first=True), RECEIPTS_SEARCHED):
        if horizon and each.started < horizon:
            break
        if each.acceptance and each.sources == sources and wanted(each):
            found.append(each)
            if horizon is None and enough(each):
                # IDs are in order only to the second.
                horizon = each.started.replace(microsecond=0)
    return sorted(found, key=lambda each: each.started, reverse=True)
