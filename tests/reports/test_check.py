import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from agentkit.errors import FileError
from agentkit.project.checkout import Checkout
from agentkit.project.project import Project, open_project
from agentkit.project.settings import Settings
from agentkit.reports.checking import check_reports
from agentkit.reports.document import MAX_REPORT_BYTES, read_report
from agentkit.reports.results import RULES
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import now
from tests.support.programs import ROOT
from tests.support.reports import calls, calls_run, edit, receipt

OLDER_REPORT = """\
<!-- File: docs/field-reports/2026-10-01-older.md -->
<!--
  A second comment.
-->

# 2026-10-01, a lemma

+  **Date**: 2026-10-01.
+  **Harness**: Claude Code (version not recorded).
+  **Model**: Claude Opus 5.5 (Anthropic).
+  **Effort**: not recorded.
+  **Repository**: acme/lattice-notes.
+  **Issue or pull request**: issue 12, pull
   request 13.
+  **Tools called**: check_file
   12, type_of 2.

A lemma was proved, and the gate passed.

+  **Tools used**.  `check_file` twelve times, with `verbose:
   true`; `type_of` twice.
+  **What worked**.  The diagnostics.
+  **Evidence**.  The answers of `check_file` are the evidence.
+  **CLI comparison**.  About even.
"""


def lines_of(path, words):
    return [number for number, line in enumerate(path.read_text().split("\n"), 1) if words in line]


def test_a_finding_has_rule_place_claim_log_and_run(desk, logged):
    path = desk.write(Tools_used="The loop.\n   `check_file` ran 35 times.")
    (line,) = lines_of(path, "35 times")
    assert desk.report("check", expect=1).stdout.splitlines() == [
        f"reports/{path.name}:{line}: error [claim-calls] the report says "
        f'"`check_file` ran 35 times"; '
        f"the runs show 12 check_file calls ({logged.id})",
        "1 report checked, 1 refused. Claims: 2 supported, 1 contradicted, 0 unverified.",
    ]
    checked = desk.check()
    claim = {"line": line, "tool": "check_file", "kind": "calls", "low": 35, "high": 35}
    assert claim.items() <= checked["claims"][-1].items()
    assert checked["findings"][0]["runs"] == [logged.id]


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("check_file 12", "check_file 6", ["header-count"]),
        ("2.1.340", "2.1.282", ["header-client"]),
        ("claude-opus-5-5", "GPT-6", ["header-model"]),
        ("high", "max", ["header-effort"]),
        ("high", "not set", ["header-unverified"]),
        ("+  **Effort**: high.\n", "", ["field-missing"]),
        ("**: high.", "**:", ["field-missing"]),
        ("high.\n", "high.\n+  **Tools called**: check_file 12, type_of 2.\n", ["field-repeated"]),
        ("+  **What worked**.  The diagnostics named the line.\n", "", ["section-missing"]),
        ("About even.", "", ["section-missing"]),
        ("About even.", "\n   +  About even.", []),
        ("About even.", "FILL.", ["fill-left"]),
        ("About even.", "The `FILL` mark and FILL_ME were no trouble.", []),
        ("About even.", "See\n\n   ```\n   /home/ann/A.agda\n   ```", ["home-path"]),
        ("About even.", f"The key was ghp_{'a1' * 18}.", ["credential"]),
        ("About even.", "A seamless loop.", ["promotional"]),
        ("About even.", "No `check_file` call failed.", ["claim-failures"]),
        ("About even.", "Each `type_of` took 3 minutes.", ["claim-seconds"]),
        ("About even.", "The gate passed.", ["claim-unverified"]),
        ("About even.", "Quoted:\n\n   > `check_file` 99 times.", []),
        ("About even.", "Even.\n\n   ```\n   check_file 99 times\n   ```", []),
        (
            "About even.",
            "Even.\n   +  `calls-20261225-031502-7f3a9c#3` took 5 s.",
            ["claim-unverified"],
        ),
        ("About even.", "Even.\n+  **The barrel**.  `check_file` only once.", ["claim-unverified"]),
        ("The usual ones.", "\n\n   |Tool|Calls|\n   |-|-|\n   |`type_of`|7|\n", ["claim-calls"]),
        ("The usual ones.", "\n   +  `type_of`: 7.\n   +  `check_file`: 12.", ["claim-calls"]),
        (" UTC.", " UTC.  `type_of` ran 7 times.", ["claim-calls"]),
    ],
)
def test_rules(desk, logged, old, new, rules):
    edit(desk.write(), old, new)
    assert desk.rules() == rules
    desk.report("check", expect=int(any(RULES[rule] == "error" for rule in rules)))
    desk.report("check", "--strict", expect=int(bool(rules)))


def test_every_rule_is_in_the_reference():
    page = (ROOT / "docs/reference/reports.md").read_text()
    assert dict(re.findall(r"(?m)^\| `([a-z-]+)` \| (error|warning) \|", page)) == RULES


def test_a_pass_is_bound_to_the_final_sources(desk, logged):
    desk.store(receipt(sources=desk.sources, minutes_ago=9))
    path = desk.write(What_worked="The gate passed.")
    assert desk.rules() == []
    desk.repo.write({"A.agda": "broken"})
    desk.report("refresh", path)
    assert desk.rules() == ["claim-unverified"]
    desk.store(receipt("red", sources=desk.sources))
    desk.report("refresh", path)
    assert desk.rules() == ["claim-gate"]
    edit(path, "The gate passed.", "Nothing.")
    edit(path, "(red,", "(green,")
    assert desk.rules() == ["claim-gate"]


def test_a_tool_failure_must_be_mentioned(desk):
    log = [*calls("check_file", 1, "rejected"), *calls("check_file", 1, "failed", reason="timeout")]
    run = desk.store(calls_run(log))
    path = desk.write()
    (finding,) = desk.check()["findings"]
    assert finding["rule"] == "failure-unmentioned"
    assert f"{run.id}#2" in finding["message"]
    clean = path.read_text()
    for words in (
        "A check timed out.",
        f"`{run.id}#2` gave nothing.",
        "Two `check_file` calls failed.",
    ):
        path.write_text(clean.replace("About even.", words))
        assert desk.rules() == []


def test_an_altered_run_is_refused_and_no_claim_is_blamed(desk, logged):
    second = desk.store(calls_run(calls("check_file")))
    path = desk.write()
    copy = Path(f"reports/runs/{second.id}.json")
    edit(copy, '"ok"', '"rejected"')
    errors = [each["rule"] for each in desk.check()["findings"] if each["severity"] == "error"]
    assert errors == ["run-altered"]
    # A copy with a digest of its own still differs from the one in the report.
    CitedRuns(Path("reports")).add(structs.replace(second, log=()))
    assert "run-altered" in desk.rules(copy)
    assert "does not have the digest" in desk.report("refresh", path, expect=2).stderr
    copy.unlink()
    assert "run-missing" in desk.rules()
    desk.report("refresh", path)
    assert desk.rules() == []


def test_a_run_cannot_be_left_out(desk, logged):
    red = desk.store(receipt("red"))
    path = desk.write()
    whole = path.read_text()
    path.write_text(re.sub(rf",\s+`{red.id}`\s+\([^)]*\)", "", whole))
    assert [(each["rule"], each["runs"]) for each in desk.check()["findings"]] == [
        ("run-left-out", [red.id])
    ]
    assert check_reports(open_project(), [path], local=False)[0].findings == ()
    path.write_text(whole[: whole.index("+  **Evidence**")])
    assert desk.rules().count("run-left-out") == 2


def test_later_runs_and_runs_without_calls_are_not_left_out(desk, logged):
    desk.write()
    later = calls("check_file", started=now() + timedelta(microseconds=1))
    desk.store(calls_run(later), calls_run([]), receipt(minutes_ago=0), receipt(seconds=900.0))
    assert desk.rules() == []


def test_an_older_report_is_unverified_until_given_runs(desk, logged):
    desk.repo.write({"older.md": OLDER_REPORT})
    checked = desk.check("older.md")
    assert checked["passed"]
    assert [claim["status"] for claim in checked["claims"]] == ["unverified"] * 5
    assert [claim["line"] for claim in checked["claims"]] == [15, 16, 18, 20, 21]
    assert desk.rules("older.md") == ["no-runs", "section-missing"]
    gate = desk.store(receipt(sources=desk.sources))
    checked = desk.check("older.md", "--run", logged.id, "--run", gate.id)
    assert [claim["status"] for claim in checked["claims"]] == ["supported"] * 5
    other = desk.store(calls_run(calls("check_file", 70)))
    assert "header-count" in desk.rules("older.md", "--run", other.id)


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "dashes": lambda text: text.replace("+  ", "- ").encode(),
    "stars": lambda text: text.replace("+  ", "*   ").encode(),
    "colon inside": lambda text: text.replace("**:", ":**").replace("**.", ".**").encode(),
    "no bold": lambda text: text.replace("**", "").encode(),
    "lowercase": lambda text: text.lower().encode(),
    "uppercase": lambda text: text.upper().encode(),
    "narrow": lambda text: re.sub(
        r"(?m)^\+  (.*)", lambda line: "+  " + re.sub(" +", "\n   ", line[1]), text
    ).encode(),
    "unwrapped": lambda text: text.replace("\n   ", " ").encode(),
    "no-break spaces": lambda text: re.sub(r"(?<=[\w`]) (?=\w)", "\u00a0", text).encode(),
    "headings": lambda text: re.sub(r"\+  \*\*(.*)\*\*\.  ", r"\n## \1\n\n", text).encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_how_a_report_is_saved_changes_nothing(desk, logged, way):
    def outcome():
        checked = desk.check()
        claims = [(each["tool"], each["low"], each["status"]) for each in checked["claims"]]
        return checked["runs"], claims, [each["rule"] for each in checked["findings"]]

    desk.store(receipt(sources=desk.sources))
    path = desk.write(Tools_used="`check_file` 20 times, 2 s each.", What_worked="The gate passed.")
    clean = outcome()
    path.write_bytes(SAVED_AS[way](path.read_text()))
    assert outcome() == clean
    more = desk.store(calls_run(calls("check_file", 8)))
    desk.report("refresh", path)
    assert outcome()[0] == [*clean[0], more.id]
    assert desk.rules() == []


def test_github_annotations(desk, logged, monkeypatch):
    path = desk.write(What_worked="`check_file` 99 times.")
    odd = path.rename(path.with_name("2026-01-01-a,b%.md"))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.chdir("reports")
    (line,) = lines_of(odd, "99 times")
    assert desk.report("check", expect=1).stdout.startswith(
        f"::error file=reports/2026-01-01-a%2Cb%25.md,line={line},title=claim-calls::the report"
    )
    assert "::" not in desk.report("check", "--no-github", expect=1).stdout
    json.loads(desk.report("check", "--json", expect=1).stdout)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"x" * (MAX_REPORT_BYTES + 1), "larger than the limit"),
        (b"a\n\xff", "bad.md:2: not valid UTF-8"),
        (b"> " * 30 + b"FILL", "bad.md:1: lists or quotations are nested"),
    ],
    ids=["size", "encoding", "nesting"],
)
def test_unreadable_reports(desk, content, complaint):
    desk.repo.write({"bad.md": content})
    assert complaint in desk.report("check", "bad.md", expect=2).stderr
    assert "cannot be read" in desk.report("check", "absent.md", expect=2).stderr


def test_the_first_form_of_the_evidence_bullet_stays_readable(tmp_path):
    path = tmp_path / "report.md"
    path.write_text(
        "+  **Evidence**.  `calls-20261225-031502-7f3a9c` (scripted, digest 9d2c01b7e4aa),\n"
        "   `gate-20261225-034410-0b1c55` (green, other session, digest 51f0e3c8a7d2), `split-1`\n"
        "   (digest 000000000001).  Sources 3f9a1c2b7d4e as of 2026-12-25 03:45:02 UTC.\n"
    )
    evidence = read_report(path).evidence
    assert [
        (each.run_id, each.digest, each.verdict, each.borrowed) for each in evidence.citations
    ] == [
        ("calls-20261225-031502-7f3a9c", "9d2c01b7e4aa", None, False),
        ("gate-20261225-034410-0b1c55", "51f0e3c8a7d2", "green", True),
        ("split-1", "000000000001", None, False),
    ]
    assert evidence.stamp.sources == "3f9a1c2b7d4e"
    assert evidence.stamp.refreshed.isoformat() == "2026-12-25T03:45:02+00:00"


def test_no_reports_is_fine(desk):
    assert desk.report("check", "--json").json == {"reports": []}


PIECES = [
    *re.split(r"(?<=\s)", OLDER_REPORT),
    "|a|b|\n|-|-|\n|`type_of`|",
    "\n\n",
    "> ",
    "## ",
    "`",
    "```\n",
]
PIECES += [
    "Sources 0123456789ab as of 2026-13-01 00:00:00 UTC",
    "`x` (digest 1)",
    "Evidence.",
    "\n+  ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60))
def test_any_text_is_checked_or_refused_by_name(tmp_path_factory, pieces):
    folder = tmp_path_factory.getbasetemp()
    path = folder / "fuzzed.md"
    path.write_text("".join(pieces))
    try:
        (checked,) = check_reports(
            Project(Checkout(folder, None), folder, Settings()), [path], local=False
        )
    except FileError as error:
        assert error.path == path
        return
    last = checked.report.text.count("\n") + 1
    assert all(1 <= each.line <= last for each in (*checked.claims, *checked.findings))
    assert all(claim.status == "unverified" for claim in checked.claims)
