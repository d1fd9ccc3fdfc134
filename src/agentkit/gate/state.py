"""What the stored receipts say about the sources as they stand."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from agentkit.gate.definition import Gate
from agentkit.gate.fingerprints import configuration_digest, toolchain_digest
from agentkit.gate.sources import Snapshot, working_snapshot
from agentkit.project.project import Project
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store

RECEIPTS_SEARCHED = 1000
"""The newest. An older green receipt is not found, which only costs a run."""
OUTSIDE_TREE = "outside-tree"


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
    receipts = [
        each
        for each in _newest_receipts(project)
        if each.primary and each.sources == snapshot.sources
    ]
    receipts.sort(key=lambda each: each.started, reverse=True)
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
    latest: Receipt | None = None
    for receipt in _newest_receipts(project):
        # IDs are in order only to the second.
        if latest and latest.started - receipt.started > timedelta(seconds=1):
            break
        made_with = (receipt.gate, receipt.configuration, receipt.toolchain)
        same = receipt.sources == snapshot.sources and made_with == key
        if same and _is_a_judgement(receipt) and (not latest or receipt.started > latest.started):
            latest = receipt
    if latest and vouches_for_a_commit(latest) and not (gate.strict and latest.findings):
        return latest
    return None


def vouches_for_a_commit(receipt: Receipt) -> bool:
    """Not if it needed a file that git ignores."""
    return (
        receipt.acceptance
        and receipt.verdict == "green"
        and OUTSIDE_TREE not in receipt.finding_counts
    )


def _is_a_judgement(receipt: Receipt) -> bool:
    if receipt.verdict == "contradicted":
        return not receipt.strict
    return receipt.verdict in ("green", "red")


def _newest_receipts(project: Project) -> Iterator[Receipt]:
    newest = islice(Store(project.checkout).runs(Receipt, newest_first=True), RECEIPTS_SEARCHED)
    return (each for each in newest if each.acceptance)
