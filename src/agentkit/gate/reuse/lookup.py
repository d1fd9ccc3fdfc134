"""What the stored receipts say about the sources as they stand."""

from typing import NamedTuple

from agentkit.gate.definition import Gate
from agentkit.gate.reuse.fingerprints import configuration_digest, toolchain_digest
from agentkit.project.project import Project
from agentkit.runs.history import stored_receipts
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.runs.verdict import SourcesVerdict, last_stored, verdict_for
from agentkit.sources.snapshot import Snapshot, working_snapshot


class GateState(NamedTuple):
    """The working sources, and what the project's first gate says of them, from any worktree."""

    snapshot: Snapshot | None
    """None outside a repository, where no receipt can be matched to the sources."""
    verdict: SourcesVerdict = SourcesVerdict("unknown")


def gate_state(project: Project) -> GateState:
    if (snapshot := working_snapshot(project)) is None:
        return GateState(None)
    receipts = stored_receipts(Store(project.checkout), snapshot.sources)
    return GateState(snapshot, verdict_for(receipts, snapshot.sources))


def reusable_receipt(project: Project, gate: Gate, snapshot: Snapshot) -> Receipt | None:
    """If the sources are green, a green receipt with the present configuration and toolchain."""
    if not gate.acceptance:
        return None
    sources = snapshot.sources
    receipts = stored_receipts(Store(project.checkout), sources)
    if not verdict_for(receipts, sources, None if gate.primary else gate.name).green:
        return None
    key = (configuration_digest(project, gate), toolchain_digest(project, gate))
    alike = [each for each in receipts if (each.configuration, each.toolchain) == key]
    green = verdict_for(alike, sources, gate.name).green
    # A strict run may ask the checker what another run did not.
    is_weaker = green and (green.findings or (green.axioms_listed is False and not green.strict))
    return None if gate.strict and is_weaker else green


def last_run_with_checker(project: Project, receipt: Receipt) -> Receipt | None:
    """The last run of that gate, on the same sources, in which the checker was seen."""
    receipts = stored_receipts(Store(project.checkout), receipt.sources) if receipt.sources else []
    return last_stored(
        [
            each
            for each in receipts
            if each.acceptance and each.configuration == receipt.configuration and each.checker_runs
        ]
    )
