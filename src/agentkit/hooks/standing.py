"""How the gate stands, as an agent needs to know it."""

import stat
from pathlib import Path

from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.runs.verdict import SourcesVerdict


def is_gate_running(store: Store, verdict: SourcesVerdict) -> bool:
    """On these sources, or in this worktree on the sources as they were."""
    # By the logs, and not the newest IDs, which hold the time. A finished gate's is read-only.
    logs = (log for folder in store.folders("logs") for log in folder.glob("gate-*.log"))
    unfinished = (store.find(log.stem) for log in logs if _is_writable(log))
    here = str(store.checkout.root)
    return bool(verdict.running) or any(
        isinstance(run, Receipt) and run.is_running and run.worktree == here for run in unfinished
    )


def _is_writable(log: Path) -> bool:
    try:
        return bool(log.stat().st_mode & stat.S_IWUSR)
    except FileNotFoundError:
        return False


def describe_gate(verdict: SourcesVerdict) -> str:
    if verdict.green:
        return f"The gate is green for these sources: receipt {verdict.green.id}."
    if verdict.running:
        return f"A gate is running. `agentkit runs wait {verdict.running.id}` gives its verdict."
    if verdict.receipt is None:
        return "No green receipt covers these sources, so it is not known whether they check."
    if verdict.state == "outside-tree":
        return (
            "The last gate on these sources could read a file that git ignores, so it vouches for "
            f"no commit. `agentkit runs show {verdict.receipt.id}` names the file."
        )
    return (
        f"The last gate on these sources ended as `{verdict.receipt.verdict}`. "
        f"`agentkit runs show {verdict.receipt.id}` says why."
    )
