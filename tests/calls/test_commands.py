"""`runs import`, `list`, `show` and `stats`, and the transcripts that they find."""

import csv
import io
import json
import os
import re
from dataclasses import replace

import msgspec
import pytest

from agentkit.calls.collecting import collect_session
from agentkit.cli.main import run as run_cli
from agentkit.runs.redaction import Disclosure
from tests.support.transcripts import (
    BEGINNING,
    CHECK,
    EVERY_COUNT,
    EVERY_OUTCOME,
    Session,
    shell,
    write_log,
)

DAY = 86400


@pytest.fixture
def runs(evidence, monkeypatch, capsys):
    """Runs `agentkit runs …` in this process, and returns what it printed."""
    monkeypatch.chdir(evidence.checkout.root)

    def run(*arguments, expect=0):
        code = run_cli(["runs", *map(str, arguments)])
        printed = capsys.readouterr()
        assert code == expect, printed
        return json.loads(printed.out) if "--json" in arguments else printed

    return run


def keep_as_claude(home, session, name=None):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", session.cwd)
    return write_log(folder / (name or f"{session.name}.jsonl"), session.claude())


def keep_as_codex(home, session, root=None):
    name = f"sessions/2026/03/02/rollout-{session.start}-{session.name}.jsonl"
    return write_log(home / ".codex" / name, session.codex(root))


def keep_as_gemini(home, session, parent=None):
    folder = home / ".gemini/tmp" / re.sub(r"\W", "-", session.cwd)
    name = f"{parent}/{session.name}.jsonl" if parent else f"session-0-{session.name[:8]}.jsonl"
    write_log(folder / "chats" / name, session.gemini("subagent" if parent else "main"))
    (folder / ".project_root").write_text(session.cwd)


def test_import_finds_this_projects_transcripts_across_its_worktrees(repo, evidence, runs, home):
    other = repo.add_worktree("wörk+tree").root
    places = {
        "root": repo.root,
        "below": repo.root / "src",
        "other": other,
        "alien": f"{repo.root}-2",
    }
    for place, folder in places.items():
        for keep in (keep_as_claude, keep_as_codex, keep_as_gemini):
            keep(home, Session([CHECK], f"{place}-{keep.__name__}", folder))
    imported = runs("import", "--json")["runs"]
    assert sorted(run["session"].partition("-")[0] for run in imported) == sorted(
        ["root", "below", "other"] * 3
    )
    assert {run["project"] for run in imported} == {"repo"}
    assert runs("import", "--json") == {"runs": []}
    assert runs("import").out == "9 logs: nothing new.\n"


def test_import_follows_the_clients_own_variables(evidence, runs, tmp_path, monkeypatch):
    keep_as_claude(tmp_path, Session([CHECK], "a", evidence.checkout.root))
    keep_as_codex(tmp_path, Session([CHECK], "b", evidence.checkout.root))
    assert "No transcript" in runs("import").out
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / ".codex"))
    assert "2 new calls" in runs("import").out


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_one_session_is_collected_with_its_subagents(evidence, home, client):
    parent, stranger = Session([CHECK], "parent-0"), Session([CHECK], "stranger")
    child = Session([CHECK] * 2, "child", start=BEGINNING + 9)
    if client == "claude":
        child.name = parent.name
        keep_as_claude(home, child, "parent-0/subagents/workflows/one/agent-a.jsonl")
    elif client == "codex":
        keep_as_codex(home, child, root=parent.name)
    else:
        keep_as_gemini(home, child, parent.name)
    for session in (parent, stranger):
        globals()[f"keep_as_{client}"](home, session)
    collect_session(evidence.store, parent.name)
    assert evidence.by_session() == {"parent-0": 3}


def test_collecting_a_cleared_session_leaves_it_only_its_own_calls(evidence, home):
    root, claude = evidence.checkout.root, {"id_field": "claudecode/toolUseId"}
    before, after = (
        Session([CHECK], "before-0", root),
        Session([CHECK], "after-00", root, BEGINNING + 9),
    )
    evidence.journal([*before.wire(**claude), *after.wire(**claude)], session=before.name)
    for session in (before, after):
        keep_as_claude(home, session)
    collect_session(evidence.store, before.name)
    assert evidence.by_session() == {"before-0": 1, "after-00": 1}


def test_a_benchmark_report_is_imported_once(runs, log):
    outcomes = [{"benchmarkId": "a", "difficulty": "routine", "solved": True}]
    report = {"schemaVersion": "agent-bench-report.v0", "runId": "suite-1", "outcomes": outcomes}
    path = log([{**report, "timestamp": "2026-03-02T12:00:00Z"}], "report.json")
    assert [run["id"] for run in runs("import", path.parent, "--json")["runs"]] == ["suite-1"]
    assert runs("import", path) == ("1 log: nothing new.\n", "")
    assert "routine  1 of 1" in runs("show", "suite-1").out
    broken = log([{**report, "outcomes": 5}], "broken/report.json")
    assert "unknown format" not in runs("import", broken, expect=2).err


def test_without_a_session_the_projects_recent_transcripts_are_collected(evidence, home):
    keep_as_gemini(home, Session([CHECK], "recent", evidence.checkout.root))
    os.utime(keep_as_claude(home, Session([CHECK], "old", evidence.checkout.root)), (0, 0))
    collect_session(evidence.store, None)
    assert evidence.by_session() == {"recent": 1}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ('{"level": "info"}\n', "unknown format"),
        ('{\n "info": {"id": "ses_1"},\n "mess', "unknown format: it is not valid JSON"),
        ('{"ts": "", "pid": 1, "tool": "t", "ms": 1, "ok": true}', "a damaged narya-mcp call log"),
        ("", "empty"),
    ],
)
def test_an_unknown_file_is_named_and_the_others_are_kept(evidence, runs, log, content, why):
    (unknown := log([], "other.jsonl")).write_text(content)
    assert "holds no log" in runs("import", unknown.parent, expect=2).err
    known = log(Session().claude())
    assert f"other.jsonl: {why}" in runs("import", unknown, known, expect=2).err
    assert evidence.counts() == EVERY_COUNT
    assert f"other.jsonl: {why}" in runs("import", known.parent).err


def test_paths_that_are_no_logs(runs, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in runs("import", tmp_path / "pipe", expect=2).err
    assert "no such file" in runs("import", "gone", "--json", expect=2)["error"]["cause"]


def test_damage_is_reported_with_its_place(runs, log):
    path = log(Session([CHECK]).claude())
    path.write_text(path.read_text() + '{"type": "ass')
    printed = runs("import", path)
    assert "log.jsonl:6: [torn-line]" in printed.err
    assert "at least 1 call" in printed.out


def test_list_and_show(evidence, runs, log):
    evidence.take(
        log(Session().claude()), log(Session([], "two", start=BEGINNING + 9).codex(), "b")
    )
    first, second = runs("list", "--json")["runs"]
    assert first == runs("show", first["id"], "--json")
    assert (first["kind"], first["calls"], first["outcomes"]) == (
        "calls",
        EVERY_COUNT,
        EVERY_OUTCOME,
    )
    assert (
        runs("list", "--last", 1, "--json")
        == runs("list", "--session", "tw", "--json")
        == {"runs": [second]}
    )
    assert runs("list", "--kind", "gate", "--json") == {"runs": []}
    shown = runs("show", first["id"], "--calls").out
    assert re.search(r"check_file +500 ms +rejected +type-error +UnequalTerms", shown)
    assert "make check (exit 2)" in shown
    assert "[server-unused]" in runs("show", second["id"]).out
    assert "there is no run" in runs("show", "../lock", expect=2).err


@pytest.mark.slow
def test_a_receipt_is_listed_and_shown(repo, runs):
    receipt = repo.agentkit("gate", "--json", "--", "sh", "-c", "exit 3", expect=3).json
    assert re.match(rf"{receipt['id']} .* red", runs("list").out)
    assert "red" in runs("show", receipt["id"]).out


@pytest.fixture
def three_sessions(evidence, log):
    """One with a transcript, one idle, and one that only the recorder saw."""
    idle = Session([shell("agda A.agda", 0)], "idle", "/work/ledger", BEGINNING + 3 * DAY)
    evidence.take(log(Session().claude()), log(idle.codex(), "idle"))
    evidence.journal(list(Session([CHECK], start=BEGINNING + 6 * DAY).wire()), session="recorded")


def test_stats(runs, three_sessions):
    figures = runs("stats", "--json")
    (full, idle, recorded), total = figures["sessions"], figures["total"]
    assert (
        full.items()
        >= {
            "clients": ["Claude Code"],
            "models": ["model-a"],
            "efforts": ["high"],
            "wall_seconds": 7.5,
            "calls": EVERY_COUNT,
            "outcomes": EVERY_OUTCOME,
            "reasons": {
                "checked": 2,
                "type-error": 1,
                "answered": 1,
                "bad-path": 1,
                "internal-error": 1,
            },
            "codes": {"UnequalTerms": 1},
            "call_share": 0.75,
            "time_share": 0.75,
            "unused_tools": ["fill_hole"],
            "checker_runs": {"make": 1},
        }.items()
    )
    assert (idle["call_share"], idle["median_seconds"], idle["idle_sessions"]) == (0, None, 1)
    assert (recorded["call_share"], recorded["time_share"], recorded["checker_runs"]) == (None,) * 3
    assert (total["total_calls"], total["call_share"], total["worst_seconds"]) == (7, 0.6667, 0.5)
    assert total["checker_runs"] == {"make": 1, "agda": 1}
    assert re.search(r"(?m)^total +3 sessions .* 7 +67% +500 ms", runs("stats").out)
    assert runs("stats", "--server", "other", "--json")["total"]["other_calls"] == 9


@pytest.mark.parametrize(
    ("options", "sessions"),
    [
        (["--since", "2026-03-04"], ["idle", "recorded"]),
        (["--since", "2026-03-01", "--until", "2026-03-04"], ["session-one"]),
        (["--client", "claude-code"], ["session-one"]),
        (["--client", "GEMINI"], ["recorded"]),
        (["--project", "ledger"], ["idle"]),
        (["--project", "dger"], []),
    ],
)
def test_stats_filters(runs, three_sessions, options, sessions):
    assert [each["session"] for each in runs("stats", *options, "--json")["sessions"]] == sessions


def test_a_cited_run_and_its_sequel_are_one_session(evidence, runs, log):
    evidence.take(log(Session([CHECK]).claude()))
    evidence.cite(evidence.run())
    evidence.take(log(Session([CHECK] * 2).claude()))
    [session] = runs("stats", "--json")["sessions"]
    assert (len(session["runs"]), session["total_calls"], session["wall_seconds"]) == (2, 2, 2.25)


def test_text_from_a_log_is_never_a_formula_or_a_control_code(evidence, runs):
    session = Session([replace(CHECK, tool="@SUM(A1)\x1b[2J\nx")])
    evidence.journal(list(session.wire(client=" =cmd|' /c calc'!A0")), session="-2+3")
    row, total = csv.DictReader(io.StringIO(runs("stats", "--csv").out))
    assert (row["session"], row["clients"][:3], row["calls"]) == ("'-2+3", "'=c", "'@SUM(A1) x 1")
    assert (total["session"], total["total_calls"], total["ok"]) == ("total", "1", "1")
    assert "\x1b" not in runs("stats").out + runs("show", evidence.run().id, "--calls").out


def test_no_formula_begins_after_a_semicolon_either(evidence, runs):
    evidence.journal(list(Session([CHECK]).wire(client='a;=1+1; "@b;c')))
    row, _ = csv.DictReader(io.StringIO(runs("stats", "--csv").out))
    assert row["clients"] == "a;'=1+1;' \"@b;c"


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize("content", [True, False])
def test_what_a_redacted_run_discloses(evidence, log, names, content):
    token = "ghp_" + "a1" * 20
    acts = [
        replace(
            CHECK,
            arguments={"filePath": "/home/ada/peano/Hidden.agda"},
            text=json.dumps(f"a\n/home/ada/Hidden\n{token}"),
        ),
        shell(f"T={token} agda /opt/work/Hidden.agda", 0),
    ]
    path = log(Session(acts).claude(), "peano.jsonl")
    path.write_text(path.read_text().replace("mcp__agda__", "mcp__Peano-agda__") + "{torn")
    evidence.take(path)
    redacted = evidence.run().redacted(Disclosure(names=names, content=content))
    text = msgspec.json.encode(redacted).decode()
    assert not re.search(f"{token}|/home/|ada|/opt/|{path.parent}", text)
    assert text.count("Hidden") == (3 if names and content else 0)
    assert ("peano" in text.lower()) == names
    assert (redacted.calls, len(redacted.checker_runs)) == ({"check_file": 1}, 1)
