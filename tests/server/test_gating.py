"""`check_project` is the gate."""

import pytest

from agentkit.calls.answers import read_fields
from tests.support.programs import require_agda_2_8
from tests.support.served import ORDER, descendants_with, is_gone, wait_for


def test_the_receipt_is_the_gate_s_own_and_names_the_caller_s_session(server, tree):
    green = server.call("check_project", meta={"sessionId": "s-1"}, projectPath=tree.root / "src")
    assert (green["success"], green["verdict"]["exitCode"]) == (True, 0)
    assert green["coverage"] == {"checked": 4, "total": 4}
    receipt = tree.agentkit("runs", "show", green["receipt"], "--json").json
    assert (receipt["verdict"], receipt["acceptance"]) == ("green", True)
    assert (receipt["session"], receipt["worktree"]) == ("s-1", str(tree.root))

    tree.replace(ORDER, "= s≤s z≤n", "= z≤n")
    red = server.call("check_project", projectPath=tree.root)
    assert (red["success"], red["failingFile"]) == (False, str(tree.root / ORDER))
    assert (red["firstError"]["line"], red["failingModule"]) == (36, "Peano.Order")
    assert "z≤n" in red["outputTail"]
    by_hand = server.main.run("sh", "-c", red["verdict"]["equivalentTo"])
    assert red["verdict"]["exitCode"] == by_hand.returncode == 2


def test_a_gate_that_masks_breaks_or_hangs_is_no_success(library, direct):
    commands = "{masked: make check || true, broken: echo no flake; exit 69, slow: sleep 600}"
    library.write({"agentkit.yaml": f"gate:\n  commands: {commands}\n"})
    library.replace(ORDER, "= s≤s z≤n", "= z≤n")
    tools = direct(library.root)
    masked = tools("check_project")
    assert (masked["success"], masked["maskedFailure"]) == (False, True)
    assert masked["verdict"]["exitCode"] == 0 and masked["findings"]
    broken = tools("check_project", target="broken")
    assert (broken["success"], broken["diagnostics"]) == (False, [])
    assert broken["outputTail"] == "no flake"
    library.replace("agentkit.yaml", "gate:", "gate:\n  timeout: 0.3")
    slow = tools("check_project", target="slow")
    assert (slow["success"], slow["timedOut"]) == (False, True)


def test_a_red_gate_that_checks_no_proofs_is_a_rejection_and_no_fault(library, direct):
    commands = "{check: exit 3, links: echo dead link; exit 3, absent: no-such-program}"
    covers = "{links: [], absent: []}"
    library.write({"agentkit.yaml": f"gate:\n  commands: {commands}\n  covers: {covers}\n"})
    tools = direct(library.root)
    endings = [read_fields(tools("check_project", target=e)) for e in ("check", "links", "absent")]
    assert [each.reason for each in endings] == ["no-diagnostics", "checker-error", "unavailable"]


def test_a_gate_with_another_agda_than_the_server_s_is_pointed_out(library, direct):
    if "2.8.0" in library.run("agda", "--version").stdout:
        pytest.skip("the machine's own Agda is 2.8.0 too")
    library.write({"agentkit.yaml": f"server:\n  agda: {require_agda_2_8()}\n"})
    tools = direct(library.root)
    assert tools("check_file", filePath=ORDER)["checker"]["version"] == "2.8.0"
    assert tools("check_project")["toolchainMismatch"]["server"] == "2.8.0"


@pytest.mark.parametrize("server", [("agda-2.8", "legacy")], indirect=True, ids=[""])
def test_a_long_gate_reports_progress_and_can_be_cancelled(server, tree):
    tree.write({"agentkit.yaml": "gate:\n  commands: {check: make check; sleep 601}\n"})
    tree.replace(ORDER, "# Order", "# An order")
    progress = []
    pending = server.start("check_project", progress, projectPath=tree.root)
    wait_for(lambda: any(message.startswith("Checking") for message in progress))
    assert server.call("type_of", filePath=tree.root / ORDER, expr="zero")["type"] == "ℕ"
    running = descendants_with("sleep 601")
    pending.cancel()
    wait_for(lambda: running and all(map(is_gone, running)))
