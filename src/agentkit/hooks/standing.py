"""How the gate stands, as an agent needs to know it."""

from itertools import islice

from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.runs.verdict import SourcesVerdict

_RECEIPTS_SEARCHED = 20


def is_gate_running(store: Store, verdict: SourcesVerdict) -> bool:
    """On these sources, or in this worktree on the sources as they were."""
    newest = islice(store.runs(Receipt, newest_first=True), _RECEIPTS_SEARCHED)
    here = str(store.checkout.root)
    return bool(verdict.running) or any(
        receipt.verdict == "running" and receipt.worktree == here for receipt in newest
    )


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
