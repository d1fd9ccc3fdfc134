"""What the stored receipts say about the sources as they stand."""

from typing import NamedTuple

from agentkit.gate.definition import Gate
from agentkit.gate.reuse.dependencies import Dependencies, load_dependencies
from agentkit.gate.reuse.fingerprints import configuration_digest, toolchain_digest, toolchain_parts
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


class Reuse(NamedTuple):
    receipt: Receipt | None = None
    dependencies: Dependencies | None = None
    refusal: str | None = None
    """Why there is no receipt."""


def gate_state(project: Project) -> GateState:
    if (snapshot := working_snapshot(project)) is None:
        return GateState(None)
    receipts = stored_receipts(Store(project.checkout), snapshot.sources)
    return GateState(snapshot, verdict_for(receipts, snapshot.sources))


def reusable_receipt(project: Project, gate: Gate, snapshot: Snapshot) -> Receipt | None:
    return decide_reuse(project, gate, snapshot).receipt


def decide_reuse(project: Project, gate: Gate, snapshot: Snapshot) -> Reuse:
    """If the sources are green, a green receipt whose run would read the same today."""
    if not gate.acceptance:
        return Reuse()
    store, sources = Store(project.checkout), snapshot.sources
    receipts = stored_receipts(store, sources)
    verdict = verdict_for(receipts, sources, None if gate.primary else gate.name)
    if not verdict.green:
        return Reuse(refusal=_why_not_green(verdict, receipts, gate))
    key = (configuration_digest(project, gate), toolchain_digest(project, gate))
    alike = [each for each in receipts if (each.configuration, each.toolchain) == key]
    if not (green := verdict_for(alike, sources, gate.name).green):
        return Reuse(refusal=_what_differs(project, gate, verdict.green))
    if gate.strict and green.findings:
        return Reuse(refusal=f"{green.id} has findings, and this run is strict")
    if gate.strict and green.axioms_listed is False and not green.strict:
        return Reuse(refusal=f"{green.id} did not ask the checker for axioms, as a strict run does")
    if green.host:
        return Reuse(
            refusal=f"{green.id} ran on {green.host}, whose toolchain cannot be seen from here"
        )
    if not green.reads:
        return Reuse(
            refusal=f"it is not known which files {green.id} loaded, as the checker was not seen. "
            "Let the recipe find it on PATH, or set `gate.watch: false` to reuse regardless"
        )
    if not (dependencies := load_dependencies(store, green.reads)):
        return Reuse(refusal=f"the list of what {green.id} read has been deleted")
    if changed := dependencies.first_change(project.root):
        return Reuse(refusal=f"{changed} is not as {green.id} found it")
    return Reuse(green, dependencies)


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


def _why_not_green(verdict: SourcesVerdict, receipts: list[Receipt], gate: Gate) -> str:
    if verdict.receipt and verdict.state == "outside-tree":
        return f"{verdict.receipt.id} read a file that no commit would hold"
    if verdict.receipt:
        return f"the last run on these sources, {verdict.receipt.id}, is {verdict.receipt.verdict}"
    own = [each for each in receipts if each.acceptance and each.gate == gate.name]
    if (steered := last_stored(own)) and (names := steered.differing_variables()):
        return f"{steered.id} ran with another value of {', '.join(names)}"
    return "this gate has not run on these sources"


def _what_differs(project: Project, gate: Gate, green: Receipt) -> str:
    if green.configuration != configuration_digest(project, gate):
        return f"the gate's command or settings, or agentkit's version, changed since {green.id}"
    then, now = green.toolchain_parts, toolchain_parts(project, gate)
    changed = [part for part in now if then and then.get(part) != now[part]]
    return f"{changed[0] if changed else 'the toolchain'} is not as {green.id} found it"
