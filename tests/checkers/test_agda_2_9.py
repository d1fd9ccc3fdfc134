"""Agda 2.9's output. No such Agda is packaged, so the samples and the program are stand-ins."""

import os

import pytest

from agentkit.checkers.agda import parse_diagnostics
from agentkit.server.tools.diagnostics import involved
from tests.support.gates import agda_project, gate, script, settings


@pytest.mark.parametrize(
    ("message", "actual", "expected"),
    [
        ("The terms\n  suc n\nand\n  zero\nare not equal at type ℕ", "suc n", "zero"),
        ("The terms\n  a : A\nand\n  b : B\nare not equal", "a : A", "b : B"),
        ("The types\n  Set\nand\n  Set₁\nare not equal", "Set", "Set₁"),
        ("The type\n  p and\n  q\nis not a subtype of\n  x != y", "p and q", "x != y"),
        (
            "The function type\n  .A → A\nis not a subtype of\n  A → A\nbecause:\n  …",
            ".A → A",
            "A → A",
        ),
    ],
)
def test_both_sides_of_a_mismatch_are_read(message, actual, expected):
    output = f"/p/M.agda:3.5-9: error: [UnequalTerms]\n{message}\nwhen checking that\n  x\nfits"
    [error] = parse_diagnostics(output.split("\n"))
    assert involved(error) == {"actual": actual, "expected": expected}


def test_a_counted_trace_line_ends_a_warning():
    lines = [
        "/p/M.agda:1.1-2: warning: -W[no]UserWarning",
        "Old.",
        "( 4/40) Checking N (/p/N.agda).",
    ]
    assert [each.message for each in parse_diagnostics(lines)] == ["Old."]


STAND_IN = """
case $1 in *version) echo {version}; exit ;; esac
echo "$*" >>"$HOME/calls"
mkdir -p _build/{version}
echo "( 1/12) Loading  Good ($PWD/_build/{version}/agda/Good.agdai)."
echo "(12/12) Checking All ($PWD/All.agda)."
echo "(12/12) Finished All."
"""


@pytest.mark.parametrize(
    ("version", "jobs", "command", "cold"),
    [
        ("2.9.0", 8, "agda All.agda", ["-j3"]),
        ("2.9.0", 8, "agda -j1 All.agda", ["-j1"]),
        ("2.9.0", 1, "agda All.agda", []),
        ("2.8.0", 8, "agda All.agda", []),
    ],
)
def test_a_cold_run_is_parallel_and_keeps_its_coverage(
    tmp_path, home, monkeypatch, version, jobs, command, cold
):
    script(tmp_path / "bin/agda", STAND_IN.format(version=version))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    files = {"All.agda": "", "own.yaml": f"name: own\nextends: agda\njobs: {jobs}\n"}
    project = agda_project(tmp_path, files, settings(f"{command} >out.log", profile="own.yaml"))
    for _ in ("cold", "warm"):
        coverage = gate(project).coverage
        assert (coverage.checked, coverage.total) == (2, 2)
    assert project.read("out.log").count("\n") == 1
    calls = [each for each in (home / "calls").read_text().splitlines() if "All.agda" in each]
    given = [[word for word in call.split() if word.startswith("-j")] for call in calls]
    assert given == [cold, cold if "-j" in command else []]
