"""`narya_check_file`, `narya_audit`, and a snippet in a fresh Narya."""

import os
import sys
import typing

import pytest

from agentkit.calls.answers import read_fields
from agentkit.server.tools.narya.reasons import Reason
from tests.support.gates import gate, script, settings
from tests.support.narya import NAT


def place(message):
    return tuple(message.get(key) for key in ("line", "column", "end_line", "end_column"))


@pytest.mark.parametrize(
    ("text", "reason", "where"),
    [
        ("def a : ℕ ≔\tType", "type_mismatch", (2, 13, 2, 17)),
        ("def a : ℕ ≔ (ℕ\r\n  → ℕ)", "type_mismatch", (2, 14, 3, 6)),
        ("def a : ℕ ≔ b", "scope_error", (2, 13, 2, 14)),
        ("def a : ℕ ≔ x ↦ x", "elaboration_error", (2, 13, 2, 18)),
        ("def a ≔", "parse_error", (2, 8, 2, 8)),
        ('import "absent"', "import_error", (None,) * 4),
        ('import "open"', "holes_not_allowed", (1, 16, 1, 17)),
    ],
)
def test_a_rejection_has_its_reason_and_place(narya, repo, tools, text, reason, where):
    repo.write({"a.ny": NAT + text, "open.ny": "def T : Type ≔ ?"})
    answer = tools(repo)("check_file", file="a.ny")
    assert (answer["reason"], answer["clean"], place(answer["errors"][0])) == (reason, False, where)
    assert read_fields(answer).outcome == "rejected"
    assert read_fields(answer).codes == (answer["errors"][0]["code"],)


def test_open_holes_come_with_their_goals_and_nothing_is_reformatted(narya, repo, tools):
    repo.write({"-a.ny": (text := f"{NAT}def   a (n : ℕ) : ℕ ≔ ?\ndef a : ℕ ≔ 0\necho a")})
    answer = tools(repo)("check_file", file="-a.ny")
    assert (answer["reason"], answer["output"]) == ("open_holes", "0\n  : ℕ")
    assert answer["holes"] == [{"hole": 0, "context": ["n : ℕ"], "type": "ℕ"}]
    (warning,) = answer["warnings"]
    assert (warning["line"], warning["message"]) == (3, "redefining constant: a")
    assert repo.read("-a.ny") == text


def test_an_axiom_shows_whether_or_not_its_file_is_compiled(narya, repo, tools):
    repo.write({"a.ny": 'import "b"\n', "b.ny": 'import "c"\n', "c.ny": "axiom A : Type\n"})
    call = tools(repo)
    for _ in ("cold", "warm"):
        answer = call("check_file", file="a.ny")
        assert (answer["ok"], answer["clean"], answer["axioms"]) == (
            True,
            False,
            ["axiom A assumed"],
        )
    audit = call("audit", file="a.ny")
    finding = {"file": str(repo.root / "c.ny"), "line": 1, "kind": "axiom", "name": "A"}
    assert (audit["verdict"], audit["scan"]) == (
        "not clean",
        {"files_scanned": 3, "findings": [finding]},
    )
    assert read_fields(audit).reason == "not-clean"


def test_a_circular_proof_passes_narya_and_is_not_clean(narya, repo, tools):
    repo.write({"a.ny": f"{NAT}def absurd : Id ℕ 0 1 ≔ absurd\n"})
    answer = tools(repo)("check_file", file="a.ny")
    assert (answer["ok"], answer["clean"], answer["findings"][0]["kind"]) == (
        True,
        False,
        "recursion",
    )


def test_only_an_audit_that_ran_narya_is_logged_as_a_check(paths, tools):
    call = tools(paths)
    audits = [call("audit", file="src/addition.ny", typecheck=each) for each in (True, False)]
    assert [each["verdict"] for each in audits] == ["clean", "clean"]
    assert [read_fields(each).reason for each in audits] == ["checked", "answered"]


def test_a_snippet_imports_from_its_folder(paths, tools):
    call = tools(paths)
    answer = call("check", source='import "nat"\necho double 2', directory="src")
    assert (answer["clean"], answer["output"]) == (True, "4\n  : ℕ")
    assert call("check", source="echo double 2")["reason"] == "scope_error"


def test_the_flags_are_the_gates(narya, repo, tools):
    header = '{` -*- narya-prog-args: ("-proofgeneral" "-direction" "p,Br") -*- `}\n'
    repo.write({"a.ny": f"{header}def B ≔ Br Type\n"})
    repo.write(settings("narya -no-reformat -parametric -direction p,Br a.ny"))
    call = tools(repo)
    assert "-direction p,Br" in call("check_file", file="a.ny")["flags_warning"]
    receipt = gate(repo)
    assert call("check_file", file="a.ny")["clean"] and call("start", file="a.ny")["ok"]
    assert call("health")["project"]["flags_from"] == receipt.id
    repo.write({"agentkit.yaml": "server: {narya_flags: [-wrong]}\n"})
    for tool in ("check_file", "start"):
        answer = call(tool, file="a.ny")
        assert (answer["reason"], "-wrong" in answer["error"]) == ("unavailable", True)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("kill -9 $$", "crashed"),
        ("exec sleep 60", "timeout"),
        ("printf ' ￫ bug[E0000]\\n ￮ anomaly: x\\n\\n'; exit 1", "narya_bug"),
        (
            f"exec {sys.executable} -c 'import time; x = b\"x\" * 10**8; time.sleep(60)'",
            "memory_exhausted",
        ),
    ],
)
def test_a_broken_narya_gives_no_verdict(repo, tools, body, reason):
    script(repo.root / "broken", f'[ "$1" = -version ] && echo Narya 1 && exit\n{body}')
    repo.write({"a.ny": NAT, "agentkit.yaml": "server: {narya: ./broken, max_memory_mb: 50}\n"})
    call = tools(repo)
    for tool in ("check_file", "audit"):
        answer = call(tool, file="a.ny", timeout=0.2 if reason == "timeout" else 60)
        assert answer["reason"] == reason and not {"clean", "verdict"} & answer.keys()
        assert read_fields(answer).outcome == "failed"


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("check_file", {"file": "absent.ny"}, "not_found"),
        ("check_file", {"file": "agentkit.yaml"}, "validation"),
        ("check_file", {"file": "../outside.ny"}, "validation"),
        ("check_file", {"filePath": "a.ny"}, "validation"),
        ("check_file", {"file": "a.ny"}, "unavailable"),
        ("health", {}, "unavailable"),
        ("start", {}, "validation"),
        ("holes", {"session_id": "s0"}, "not_found"),
        ("try", {"session_id": "s0", "hole": 0, "terms": ["a"] * 21}, "validation"),
    ],
)
def test_a_wrong_request_or_setup(repo, tools, tool, arguments, reason):
    repo.write({"a.ny": NAT, "agentkit.yaml": "server: {narya: no-such-program}\n"})
    assert tools(repo)(tool, **arguments)["reason"] == reason


def test_the_log_knows_each_of_the_22_reasons():
    reasons = typing.get_args(Reason)
    endings = {each: read_fields({"ok": False, "reason": each}) for each in reasons}
    assert len(reasons) == 22
    assert sum(each.outcome == "failed" for each in endings.values()) == 8
    assert sum(each.outcome == "rejected" for each in endings.values()) == 11


def test_a_source_that_hides_behind_its_compiled_file_is_checked(real_narya, repo, tools):
    repo.write({"main.ny": 'import "nat"\n', "nat.ny": NAT})
    call = tools(repo)
    for tool in ("check_file", "start"):
        repo.write({"nat.ny": NAT})
        assert call("check_file", file="main.ny")["clean"]
        repo.write({"nat.ny": "def wrong : Type ≔ 0\n"})
        os.utime(repo.root / "nat.ny", (0, 0))
        answer = call(tool, file="main.ny")
        assert not answer["ok"] and "nat.nyo" in answer["retried_source_only"]


def test_a_damaged_compiled_file_is_put_aside(real_narya, repo, tools):
    repo.write({"main.ny": 'import "nat"\n', "nat.ny": NAT})
    call = tools(repo)
    assert call("check_file", file="main.ny")["ok"]
    whole = (repo.root / "nat.nyo").read_bytes()
    for tool in ("check_file", "start"):
        for kept in (0, len(whole) // 2):
            repo.write({"nat.nyo": whole[:kept]})
            answer = call(tool, file="main.ny")
            assert answer["ok"] and answer["retried_source_only"]


@pytest.mark.parametrize("tool", ["check_file", "start"])
def test_naryas_fault_with_a_renumbered_compiled_file_is_retried(narya, repo, tools, tool):
    inner_match = "def f (n : ℕ) : ℕ ≔ suc. (match n [ zero. ↦ n | suc. k ↦ k ])\n"
    repo.write({"lib.ny": NAT + inner_match, "a.ny": "", "b.ny": "", "first.ny": 'import "lib"\n'})
    repo.write({"second.ny": 'import "a"\nimport "b"\nimport "lib"\necho f 2\n'})
    repo.run("narya", "-no-reformat", "first.ny", expect=0)
    (repo.root / "lib.nyo").touch()  # A replay writes none.
    answer = tools(repo)(tool, file="second.ny")
    assert answer["ok"] and "Meta.Map.find_opt" in answer["retried_source_only"]
