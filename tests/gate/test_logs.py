"""Old logs make way for new ones, and no receipt goes with them."""

import fcntl
from pathlib import Path

from agentkit.gate.summary import summarise
from agentkit.project.checkout import find_checkout
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from tests.support.gates import gate


def test_only_old_logs_that_nothing_needs_are_deleted(repo, monkeypatch):
    store = Store(find_checkout(repo.root))
    receipts = [gate(repo, command=["echo", "123456789"]) for _ in range(4)]
    cited, running, spare, _ = receipts
    store.mark_cited(cited.id)
    monkeypatch.setattr("agentkit.gate.run.logs.LOGS_ALWAYS_KEPT", 1)
    monkeypatch.setattr("agentkit.gate.run.logs.MAX_LOG_BYTES", 10)
    with Path(running.log).open("rb") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        receipts.append(gate(repo, command=["seq", "100"]))
    assert [each for each in receipts if not Path(each.log).exists()] == [spare]
    assert sorted(store.runs(Receipt), key=lambda each: each.started) == receipts
    assert summarise(spare)[-1] == "The log has been deleted."
