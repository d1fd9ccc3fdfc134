import json

import pytest

from agentkit.calls.answers import read_answer, read_client_error, read_error, read_result
from agentkit.calls.outcomes import OUTCOME_OF, REASONS
from agentkit.calls.shell import find_checker
from tests.support.programs import ROOT


def exited(code, **fields):
    return {"verdict": {"exitCode": code}, **fields}


def rejected(*codes):
    diagnostics = [{"severity": "error", "code": code} for code in codes]
    return exited(42, success=False, diagnostics=diagnostics)


WARNING = {"severity": "warning", "code": "ModuleDoesntExport"}


@pytest.mark.parametrize(
    ("answer", "outcome", "reason"),
    [
        (exited(0, success=True, diagnostics=[WARNING]), "ok", "checked"),
        (exited(42, status="ok", remainingHoles=2), "ok", "holes-remain"),
        (exited(0, status="ok", remainingHoles=0), "ok", "checked"),
        (exited(42, goal="ℕ", source="injected-macro"), "ok", "answered"),
        (exited(42, status="undetermined"), "ok", "answered"),
        ({"inScope": False, "candidates": []}, "ok", "answered"),
        ({"outcome": "no-solution"}, "ok", "answered"),
        ([], "ok", "answered"),
        (rejected("UnequalTerms", "NotInScope"), "rejected", "type-error"),
        (rejected("AmbiguousName"), "rejected", "scope-error"),
        (rejected("AmbiguousTopLevelModuleName"), "rejected", "import-error"),
        (rejected("UnsolvedInteractionMetas"), "rejected", "unsolved"),
        (rejected("ParseError"), "rejected", "parse-error"),
        (rejected("TerminationIssue"), "rejected", "checker-error"),
        (rejected(None), "rejected", "checker-error"),
        (exited(42, status="type_error"), "rejected", "type-error"),
        ({"error": {"stage": "expr", "code": "NotInScope"}}, "rejected", "scope-error"),
        (
            exited(0, success=False, maskedFailure=True, outputTail="x"),
            "rejected",
            "masked-failure",
        ),
        (exited(-1, success=False, timedOut=True), "failed", "timeout"),
        (exited(-1, success=False, timedOut=False), "failed", "unavailable"),
        (exited(-9, success=False, timedOut=False), "failed", "killed"),
        (exited(251, success=False, limit="memory", outputTail="x"), "failed", "killed"),
        (exited(69, success=False, diagnostics=[], outputTail="x"), "failed", "no-diagnostics"),
        (exited(69, success=False, diagnostics=[]), "failed", "no-diagnostics"),
        ({"status": "crash"}, "failed", "crash"),
        ({"ok": True, "clean": False}, "ok", "not-clean"),
        ({"ok": True, "verdict": "clean"}, "ok", "checked"),
        ({"ok": False, "reason": "undo_desync"}, "failed", "internal-error"),
        ({"ok": False, "reason": "validation"}, "refused", "invalid-arguments"),
        ({"ok": False, "reason": "hole_not_found"}, "rejected", "checker-error"),
        ({"ok": False, "reason": "interrupted"}, "unknown", "cancelled"),
    ],
)
def test_an_ordinary_result(answer, outcome, reason):
    assert read_answer(json.dumps(answer))[:2] == (outcome, reason)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{A : Set} → A → A", "answered"),
        ('{"diagnostics": ["a…cut…z"], "success": false, "verd', "checker-error"),
        ('{"diagnostics": ["a…cut', "unreadable"),
    ],
)
def test_an_answer_that_is_no_json(text, reason):
    assert read_answer(text).reason == reason


@pytest.mark.parametrize(
    ("text", "outcome", "reason"),
    [
        ('{"error": "x", "timedOut": true}', "failed", "timeout"),
        ('{"error": "x", "event": "spawn-failure"}', "failed", "unavailable"),
        ("Internal error: lane died", "failed", "internal-error"),
        ('{"error": "x", "rootMismatch": {"filePath": "a"}}', "refused", "wrong-root"),
        ('Error executing tool t: {"pathError": {"problem": "missing"}}', "refused", "bad-path"),
        ('{"error": "x", "fileChanged": true}', "refused", "file-changed"),
        ("Invalid arguments: key filePath not found", "refused", "invalid-arguments"),
        ("no such file: crashed.agda", "refused", "bad-path"),
        ("No hole at line 3", "refused", "not-found"),
        ("Unknown tool: auto", "refused", "unknown-tool"),
        ('{"success": true}', "refused", "bad-request"),
        ("", "refused", "bad-request"),
    ],
)
def test_an_error_result(text, outcome, reason):
    assert read_error(text)[:2] == read_client_error(text)[:2] == (outcome, reason)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('MCP server "agda" tool "check_file" timed out after 2s', "client-timeout"),
        ("MCP error -32001: Request timed out", "client-timeout"),
        ("MCP error -32000: Connection closed", "unanswered"),
        ("MCP error -32602: no such file", "protocol-error"),
    ],
)
def test_a_failure_in_the_clients_words(text, reason):
    assert read_client_error(text)[:2] == ("failed", reason)


def test_structured_content_decides_where_the_text_is_prose():
    result = {"content": [{"text": "done"}], "structuredContent": rejected("UnequalTerms")}
    assert read_result(result)[0].outcome == "rejected"


def test_only_codes_and_receipts_of_the_right_form_are_kept():
    answer = rejected("SplitError.UnificationStuck", "/home/me/Secret.agda", "x y")
    told = read_answer(json.dumps({**answer, "receipt": "../x"}))
    assert (told.codes, told.receipt) == (("SplitError.UnificationStuck",), None)
    receipt = "gate-20260302-120000-7f3a9c"
    assert read_answer(json.dumps({"success": True, "receipt": receipt})).receipt == receipt


def test_the_reference_lists_every_reason_under_its_outcome():
    page = (ROOT / "docs/reference/calls.md").read_text()
    for reason, meaning in REASONS.items():
        assert f"| `{OUTCOME_OF[reason]}` | `{reason}` | {meaning} |" in page


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("agda src/Nat.agda", ("agda", False)),
        ("cd src && LC_ALL=C timeout 60 /opt/bin/agda --safe A.agda 2>&1", ("agda", False)),
        ("make -j 4 -C lib check > log", ("make", False)),
        ("make", ("make", False)),
        ("make check && echo done\n", ("make", False)),
        ("make check 2>&1 | tail -5", ("make", True)),
        ("set -o pipefail; make check |& tail", ("make", False)),
        ("set +o pipefail; make check | tee log", ("make", True)),
        ("set -euo pipefail; set +o pipefail; make check | tee log", ("make", True)),
        ("make check | tee pipefail", ("make", True)),
        ("echo set -o pipefail; make check | tee log", ("make", True)),
        ("set -euo pipefail\nmake 'che'ck | tee log", ("make", False)),
        ("(make check) | tail", ("make", True)),
        ("make check; echo $?", ("make", True)),
        ("make check || true", ("make", True)),
        ("make check &", ("make", True)),
        ("nix develop .#ci --command bash -c 'agda A.agda | head'", ("agda", True)),
        ('nix-shell --run "make check"', ("make", False)),
        ("lake env lean A.lean", ("lean", False)),
        ("lake build", ("lake", False)),
        ("agentkit gate --fresh", ("agentkit", False)),
        ("agentkit report check", None),
        ("make clean", None),
        ("make -n check", None),
        ("agda --version", None),
        ("which agda", None),
        ("grep -rn lemma src/A.agda", None),
        ("git commit -m 'Tidy; make check passes'", None),
        ("ls # then; make check", None),
        ("cat > notes <<'EOF'\nmake check\nEOF", None),
        ("cat > A.agda <<EOF\nit's\nEOF\nagda A.agda", ("agda", False)),
    ],
)
def test_checker_runs_from_the_shell(command, found):
    assert find_checker(command) == found
