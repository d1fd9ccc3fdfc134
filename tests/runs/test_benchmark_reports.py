import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.errors import FileError
from agentkit.project.checkout import find_checkout
from agentkit.runs.benchmark import Tier
from agentkit.runs.benchmark_import import (
    import_benchmark_report,
    is_benchmark_report,
    read_benchmark_report,
)
from agentkit.runs.encoding import encode_run
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Store
from tests.support.installing import cli

BENCH = {
    "schemaVersion": "agent-bench-report.v0",
    "runId": "suite-1",
    "timestamp": "2026-09-29T06:37:02.805352795Z",
    "config": {"model": "m", "claudeBin": "/home/someone/bin/claude", "addDirs": ["/home/someone"]},
    "perTier": {"routine": {"solved": 1, "total": 2}, "non-obvious": {"solved": 0, "total": 1}},
    "outcomes": [
        {"benchmarkId": "a", "difficulty": "routine", "solved": True, "wallMs": 1500},
        {"benchmarkId": "b", "difficulty": "routine", "solved": False, "restated": True},
        {"benchmarkId": "c", "difficulty": "non-obvious", "solved": False, "gate": "escape"},
    ],
}
SEARCH = {
    "schemaVersion": "proof-search-loop-report.v0",
    "runId": "p2-a",
    "timestamp": "2026-10-01T00:00:00Z",
    "config": {"excludeTarget": False, "beamWidth": 4},
    "outcomes": [
        {
            "benchmarkId": "secret-lemma",
            "difficulty": "routine",
            "solved": False,
            "searchStatus": "budget_exceeded",
            "retrieval": {
                "queries": 3,
                "truncated": False,
                "hits": 40,
                "excluded": ["name:Secret.target"],
                "proposedLemmas": ["Secret.one", "Secret.two"],
            },
        }
    ],
}


def saved(tmp_path, report):
    path = tmp_path / "report.json"
    path.write_text(json.dumps(report, sort_keys=True))
    return path


def test_only_solved_counts_as_solved(tmp_path):
    assert is_benchmark_report(saved(tmp_path, BENCH))
    run = read_benchmark_report(tmp_path / "report.json")
    assert [each.status for each in run.attempts] == ["solved", "restated", "failed gate: escape"]
    assert run.tiers == {"routine": Tier(solved=1, total=2), "non-obvious": Tier(solved=0, total=1)}
    assert (run.id, run.attempts[0].seconds, run.control) == ("suite-1", 1.5, False)
    assert run.findings == ()
    assert b"someone" not in encode_run(run)


def test_the_ledger_keeps_its_exclusions_and_the_control_label(tmp_path):
    run = read_benchmark_report(saved(tmp_path, SEARCH))
    ledger = run.attempts[0].retrieval
    assert (run.control, run.attempts[0].status) == (True, "budget exceeded")
    assert (ledger.hits, ledger.excluded, ledger.proposed, ledger.in_scope) == (40, 1, 2, None)
    assert ledger.excluded_names == ("name:Secret.target",)
    assert b"secret" not in encode_run(run.redacted(Disclosure(names=False))).lower()


def test_a_summary_that_its_outcomes_do_not_bear_out_is_a_finding(tmp_path):
    report = {**BENCH, "perTier": {"routine": {"solved": 2, "total": 2}}}
    [finding] = read_benchmark_report(saved(tmp_path, report)).findings
    assert "2 of 2" in finding.message
    assert "1 of 2" in finding.message


def test_a_private_copy_names_no_stratum_in_a_finding(tmp_path):
    report = {**BENCH, "perStratum": {"secret/Algebra": {"solved": 2, "total": 2}}}
    run = read_benchmark_report(saved(tmp_path, report))
    assert "secret/Algebra" in run.findings[0].message
    private = run.redacted(Disclosure(names=False))
    assert "2 of 2 solved in a stratum; its outcomes give 0 of 0" in private.findings[0].message
    assert not private.discloses_names()


def test_importing_again_adds_nothing_and_a_cited_run_cannot_change(repo, tmp_path):
    store = Store(find_checkout(repo.root))
    assert import_benchmark_report(store, saved(tmp_path, BENCH)) == store.load("suite-1")
    assert import_benchmark_report(store, saved(tmp_path, BENCH)) is None
    store.mark_cited("suite-1")
    with pytest.raises(FileError, match="cited"):
        import_benchmark_report(store, saved(tmp_path, {**BENCH, "outcomes": []}))
    assert len(store.load("suite-1").attempts) == 3


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"runId": "../../escape"}, "cannot be a benchmark's run ID"),
        ({"runId": "gate-20261225-031502-7f3a9c"}, "cannot be a benchmark's run ID"),
        ({"schemaVersion": "agent-bench-report.v7"}, "unknown schema `agent-bench-report.v7`"),
        ({"outcomes": [{"benchmarkId": "a"}]}, "missing required field `solved`"),
    ],
)
def test_a_bad_report_is_refused_with_its_cause(tmp_path, change, complaint):
    with pytest.raises(FileError, match=complaint):
        read_benchmark_report(saved(tmp_path, {**BENCH, **change}))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner),
    max_leaves=5,
)


@pytest.mark.slow
@given(st.data())
def test_a_damaged_report_is_refused_or_stored_whole(repo, tmp_path, data):
    report = json.loads(json.dumps(SEARCH))
    outcome = report["outcomes"][0]
    part = data.draw(st.sampled_from([report, report["config"], outcome, outcome["retrieval"]]))
    part[data.draw(st.sampled_from([*part, "wallMs"]))] = data.draw(JSON)
    store = Store(find_checkout(repo.root))
    try:
        run = read_benchmark_report(saved(tmp_path, report))
    except FileError as error:
        assert "report.json" in error.cause
    else:
        store.save(run)
        assert store.load(run.id) == run


def test_an_agents_report_keeps_what_its_tables_are_cut_by(tmp_path):
    outcome = {"difficulty": "routine", "stratum": "lib/using", "turns": 6, "costUsd": 0.25}
    outcomes = [
        {**outcome, "benchmarkId": "a", "solved": True, "original": {"inView": True}},
        {
            **outcome,
            "benchmarkId": "b",
            "solved": False,
            "restated": True,
            "restatementEvidence": ["ref Lib.lemma"],
            "original": {"inView": False, "file": "/home/someone/Lib.agda"},
        },
        {**outcome, "benchmarkId": "c", "solved": False, "gate": "holes", "anomaly": "rate limit"},
    ]
    corpora = {"lib": {"path": "/home/someone/corpus.jsonl", "sha256": "af86"}}
    report = {**BENCH, "config": {"arm": "mcp"}, "corpora": corpora, "outcomes": outcomes}
    run = read_benchmark_report(saved(tmp_path, report))
    assert (run.arm, run.corpus_digest, run.cost_usd) == ("server", "af86", 0.75)
    assert run.strata == {"lib/using": Tier(solved=1, total=3)}
    assert [(a.status, a.reason, a.original_in_view, a.turns) for a in run.attempts] == [
        ("solved", None, True, 6),
        ("restated", "ref Lib.lemma", False, 6),
        ("anomaly", "rate limit", None, 6),
    ]
    assert b"someone" not in encode_run(run)
    facts = {fact.key: fact.value for fact in run.checkable_facts()}
    assert (facts["anomalies"], facts["in_view"], facts["turns"], facts["cost"]) == (1, 1, 18, 0.75)


def test_a_run_that_was_cited_with_fewer_fields_is_the_same_run(repo, tmp_path):
    store = Store(find_checkout(repo.root))
    import_benchmark_report(store, saved(tmp_path, BENCH))
    store.mark_cited("suite-1")
    richer = {**BENCH, "outcomes": [{**each, "turns": 3} for each in BENCH["outcomes"]]}
    assert import_benchmark_report(store, saved(tmp_path, richer)) is None


def mimer_run(repo, rows):
    summary = {
        "runId": "floor-1",
        "config": {"hints": "needles"},
        "perTier": {"lib-v0": {"solved": 1, "total": 4}},
        "total": {"solved": 1, "total": 4},
    }
    lines = "".join(json.dumps({"tier": "lib-v0", "solved": False, **row}) + "\n" for row in rows)
    repo.write({"floor/summary.json": json.dumps(summary), "floor/rows.jsonl": lines})


@pytest.mark.parametrize("path", ["floor", "floor/summary.json"])
def test_a_mimer_summary_is_imported_with_its_rows(repo, path):
    mimer_run(
        repo,
        [
            {"id": "a", "outcome": "found", "term": "refl", "searchMs": 12, "solved": True},
            {"id": "b", "outcome": "no-solution"},
            {"id": "c", "outcome": "found", "term": "loop"},
            {"id": "d", "outcome": "found", "term": "x", "judgeFailure": "no answer"},
        ],
    )
    assert "rows.jsonl" not in cli(repo, "runs", "import", path).output
    run = Store(find_checkout(repo.root)).load("floor-1")
    statuses = ["solved", "no solution", "failed gate: typecheck", "anomaly"]
    assert [each.status for each in run.attempts] == statuses
    assert (run.solver, run.strata) == ("mimer", {"lib-v0": Tier(solved=1, total=4)})
    assert [each.rule for each in run.findings] == ["benchmark-undated", "benchmark-hints"]


def test_a_mimer_summary_without_sound_rows_is_refused(repo):
    mimer_run(repo, [{"id": "a", "outcome": "found"}, {"id": "b"}])
    assert "rows.jsonl:2" in cli(repo, "runs", "import", "floor/summary.json", expect=2).stderr
    (repo.root / "floor/rows.jsonl").unlink()
    assert "no rows.jsonl" in cli(repo, "runs", "import", "floor/summary.json", expect=2).stderr
