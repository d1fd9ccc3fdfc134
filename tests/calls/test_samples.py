"""Real clients' logs, against the tally of the server that they called."""

import json
from collections import Counter
from itertools import permutations
from pathlib import Path

import pytest

from tests.support.programs import SAMPLES, samples

KINDS = ("session_files", "stream_files", "wire")
SCENARIOS = (
    json.loads(Path(SAMPLES, "transcripts/expected.json").read_text())["scenarios"]
    if SAMPLES
    else {}
)


def orders(name):
    """Each kind of log alone, and all of them in every order."""
    kinds = [kind for kind in KINDS if kind in SCENARIOS[name]]
    return dict.fromkeys([*((kind,) for kind in kinds), *filter(None, permutations(kinds))])


CASES = [(name, order) for name in SCENARIOS for order in orders(name)]


def enter(evidence, scenario, kind, only_requests=False):
    folder = samples() / "transcripts"
    if kind != "wire":
        imported = evidence.take(*(folder / name for name in scenario[kind]))
        assert not (imported.skipped or imported.damage or imported.refusal)
        return imported
    records = [json.loads(line) for line in (folder / scenario["wire"]).read_text().splitlines()]
    records = [record for record in records if record["dir"] == "c2s" or not only_requests]
    for pid in {record["pid"] for record in records}:
        own = [record for record in records if record["pid"] == pid]
        evidence.journal([(each["t"], each["dir"] == "c2s", each["line"]) for each in own])
    return evidence.runs()


@pytest.mark.parametrize(
    ("name", "order"), CASES, ids=lambda each: "+".join(each) if isinstance(each, tuple) else each
)
def test_each_scenario_gives_the_servers_tally(evidence, name, order):
    scenario = SCENARIOS[name]
    for kind in order:
        enter(evidence, scenario, kind)
    runs, calls = evidence.runs(), evidence.calls()

    if (name, order) == ("codex/subagent", ("stream_files",)):
        assert evidence.counts() == {"check_file": 1, "check_project": 1}
        assert [finding.rule for finding in evidence.run().findings] == ["subagents-missing"]
        assert evidence.run().incomplete
        return
    assert evidence.counts() == scenario["calls"]
    assert not any(run.incomplete for run in runs)
    failures = Counter()
    for each in scenario["failures"].values():
        failures.update(each)
    assert Counter(call.outcome for call in calls if call.outcome != "ok") == Counter(
        rejected=failures["success_false"],
        refused=failures["is_error"],
        failed=failures["rpc_error"] + scenario.get("client_timeouts", 0),
    )
    if "call_ids" in scenario and order != ("stream_files",):
        keys = {key for call in calls for key in (call.key, *call.aliases)}
        assert keys >= set(scenario["call_ids"])
    if "session_files" in order:
        sessions = 2 if name.endswith(("resume", "clear")) else 1
        assert len(runs) == sessions
        assert all(call.started and call.seconds for call in calls)
        shell = [[use.command, use.exit_code] for run in runs for use in run.checker_runs]
        assert shell == scenario.get("shell", [])
        denied = {tool for run in runs for tool in run.denied}
        # A script's call of an unknown tool leaves no record.
        unlogged = {"no_such_tool"} if name == "codex/failing" else set()
        assert denied == set(scenario.get("never_reached_server", ())) - unlogged


@pytest.mark.parametrize("name", [name for name in SCENARIOS if "session_files" in SCENARIOS[name]])
def test_reading_everything_again_changes_nothing(evidence, name):
    kinds = [kind for kind in KINDS[:2] if kind in SCENARIOS[name]]
    for kind in kinds:
        enter(evidence, SCENARIOS[name], kind)
    before = evidence.runs()
    for kind in kinds:
        next(evidence.store.folder("cache").iterdir()).unlink()
        assert not enter(evidence, SCENARIOS[name], kind).runs
    assert evidence.runs() == before


@pytest.mark.parametrize("step", [1, -1])
def test_a_forks_history_belongs_to_the_session_that_made_it(evidence, step):
    for path in sorted((samples() / "transcripts/claude/resume/projects").glob("*/*.jsonl"))[
        ::step
    ]:
        evidence.take(path)
    assert {name[:4]: count for name, count in evidence.by_session().items()} == {
        "e594": 4,
        "829c": 1,
    }


@pytest.mark.parametrize("name", [name for name in SCENARIOS if KINDS in orders(name)])
def test_calls_cited_before_their_answers_count_once(evidence, name):
    scenario = SCENARIOS[name]
    enter(evidence, scenario, "wire", only_requests=True)
    assert {call.outcome for call in evidence.calls()} <= {"unknown", "failed"}
    for run in evidence.runs():
        evidence.cite(run)
    for kind in ("session_files", "stream_files"):
        enter(evidence, scenario, kind)
        assert evidence.counts() == scenario["calls"]


def test_hook_payloads_and_wire_logs_are_named_as_unknown(evidence):
    folder = samples() / "transcripts"
    imported = evidence.take(folder)
    unknown = {*folder.glob("wire/*"), *folder.rglob("hook-stdin.jsonl"), folder / "expected.json"}
    assert set(imported.skipped) == {path.resolve() for path in unknown}
    logged = [each for each in SCENARIOS.values() if "session_files" in each]
    assert len(evidence.calls()) == sum(sum(each["calls"].values()) for each in logged)
