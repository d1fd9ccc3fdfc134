"""What a receipt gives away, and the parsers that fill it."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentkit.checkers.registry import CHECKERS
from agentkit.gate.run.make import MakeOutput, make_call
from agentkit.gate.run.output import Markers, OutputParser
from agentkit.runs.redaction import Disclosure
from agentkit.sources.globs import Globs
from tests.support.gates import agda_project, gate, settings


@pytest.fixture(params=["green", "contradicted"])
def receipt(request, tmp_path, agda):
    wrong = "wrong : Set\nwrong = quoted-text\n" if request.param == "contradicted" else ""
    files = {
        "Hidden.agda": f"module Hidden where\npostulate quoted-name : Set\n{wrong}",
        "HiddenOrphan.agda": "",
        **settings(
            commands={"hidden-gate": 'agda "$PWD/Hidden.agda" | cat'}, launcher="env HIDDEN=1"
        ),
    }
    project = agda_project(tmp_path / "hidden place", files)
    project.git("checkout", "--quiet", "-b", "hidden-branch")
    made = gate(project)
    assert made.verdict == request.param
    return made


def test_redaction(receipt, tmp_path):
    for names in (True, False):
        for content in (True, False):
            copy = receipt.redacted(Disclosure(names=names, content=content))
            text = json.dumps(copy.describe())
            assert tmp_path.name not in text
            assert "hidden place" not in text
            assert ("hidden" in text.lower()) == names
            assert ("quoted-" in text) == (names and content and receipt.verdict != "green")
            assert (copy.verdict, copy.sources) == (receipt.verdict, receipt.sources)
            assert copy.finding_counts == receipt.finding_counts


OUTPUT = (
    "Checking A (/r/A.agda).\r\n"
    "\x1b[1m/r/A.agda:3.1-2: error: [UnequalTerms]\x1b[0m\nℕ != Set\n"
    "make[1]: *** [Makefile:2: inner] Error 42\nmake: *** [Makefile:9: check] Error 2"
).encode()


def parse(chunks, root):
    parsed = OutputParser(CHECKERS["agda"], [root], Globs([]), Markers("run"))
    parsed.read(chunks)
    return parsed


@given(st.lists(st.integers(0, len(OUTPUT))))
def test_output_reads_the_same_however_it_is_cut(cuts):
    edges = [0, *sorted(cuts), len(OUTPUT)]
    parsed = parse((OUTPUT[a:b] for a, b in pairwise(edges)), Path("/r"))
    assert [(each.file, each.message) for each in parsed.errors] == [("A.agda", "ℕ != Set")]
    assert (parsed.module, parsed.make.innermost_code) == ("A", 42)


@pytest.mark.slow
@given(st.text(), st.text())
def test_make_is_parsed_from_any_text(line, flags):
    assert MakeOutput().read(f"make: {line}")
    call = make_call(f"make check {line}", {"MAKEFLAGS": flags})
    assert call is None or "check" in call.goals


@pytest.mark.parametrize(
    ("command", "flags", "switches", "goals"),
    [
        ("make -j 4 -C src check V=1", "", "", {"check"}),
        ("make check 2>&1 | tail -n 3", "", "", {"check"}),
        ("make check", "--no-print-directory -Iinclude -- T=n", "", {"check"}),
        ("make check", " -- n", "", {"check"}),
        ("MAKEFLAGS=n make -ks a && make b", "", "kns", {"a", "b"}),
    ],
)
def test_makes_flags_and_goals(command, flags, switches, goals):
    call = make_call(command, {"MAKEFLAGS": flags})
    assert (call.switches, call.goals) == (set(switches), goals)
