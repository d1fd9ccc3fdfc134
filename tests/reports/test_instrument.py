"""The instruments of docs/benchmarks.md that read reports."""

from agentkit.project.checkout import find_checkout
from agentkit.runs.store import Store
from benchmarks.figures import trials
from benchmarks.reports import write_report
from tests.support.installing import cli

REPORT = """# A marked report

+  **Tools called**: check_file {{3}}.

+  **Tools used**.  `check_file` took {{8.0}} s on the barrel of {{90}} lines.
+  **What worked**.  The gate {{passed|failed}}.

<!-- constructed
calls: {check_file: [8.0, 1.0 rejected x2]}
gates: [{seconds: 51}]
-->
"""


def test_each_mark_is_scored_when_true_and_when_false(tmp_path):
    (path := tmp_path / "marked.md").write_text(REPORT)
    verdicts = [(kind, verdict) for kind, verdict, _ in trials(path, seed=0)]
    assert list(dict.fromkeys(verdicts)) == [
        ("true, header", "confirmed"),
        ("false, header", "refused"),
        ("true, prose", "confirmed"),
        ("false, prose", "refused"),
        ("true, prose", "unread"),
        ("false, prose", "unread"),
        ("false, prose", "flagged"),
    ]


def test_the_speed_benchmarks_report_is_true_and_passes_strictly(repo):
    write_report(Store(find_checkout(repo.root)), repo.root / "reports", 1)
    repo.commit("Report")
    assert "0 unverified" in cli(repo, "report", "check", "--strict").stdout
