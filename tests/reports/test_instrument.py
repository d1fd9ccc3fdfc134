"""The instrument of docs/benchmarks.md, on a report written for this test."""

from benchmarks.figures import trials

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
