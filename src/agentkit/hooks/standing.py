"""How the gate stands, as an agent needs to know it."""

from itertools import islice

from agentkit.gate.reuse.lookup import GateState
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store

_RECEIPTS_SEARCHED = 20


def green_receipt(state: GateState) -> Receipt | None:
    """Not one that a later failure on the same sources has overruled."""
    latest = state.latest
    if latest and (
        latest.verdict == "red" or (latest.verdict == "contradicted" and not latest.strict)
    ):
        return None
    return state.green


def is_gate_running(store: Store, state: GateState) -> bool:
    """On these sources, or in this worktree on the sources as they were."""
    newest = islice(store.runs(Receipt, newest_first=True), _RECEIPTS_SEARCHED)
    here = str(store.checkout.root)
    return bool(state.running) or any(
        receipt.verdict == "running" and receipt.worktree == here for receipt in newest
    )


def describe_gate(state: GateState) -> str:
    if green := green_receipt(state):
        return f"The gate is green for these sources: receipt {green.id}."
    if state.running:
        return f"A gate is running. `agentkit runs wait {state.running.id}` gives its verdict."
    if state.latest:
        return (
            f"The last gate on these sources ended as `{state.latest.verdict}`. "
            f"`agentkit runs show {state.latest.id}` says why."
        )
    return "No green receipt covers these sources, so it is not known whether they check."
