"""A receipt names the variables that steered its run, and counts only where they are the same."""

import pytest

from agentkit.gate.reuse.lookup import gate_state
from agentkit.gate.summary import summarise
from agentkit.project.project import open_project
from agentkit.runs.redaction import Disclosure
from tests.support.gates import (
    GOOD,
    agda_project,
    gate,
    is_verified,
    makefile,
    refusal,
    script,
    settings,
)


@pytest.mark.parametrize("name", ["AGDA_FLAGS", "STRICTNESS"])
def test_a_variable_that_takes_safe_away(tmp_path, agda, monkeypatch, name):
    recipe = makefile(f"agda $({name}) Good.agda", heading=f"{name} ?= --safe")
    assuming = {"Good.agda": GOOD + "postulate A : Set\n"}
    project = agda_project(tmp_path, recipe, assuming, settings("make check", profile="agda"))
    monkeypatch.setenv(name, "")
    receipt = gate(project)
    assert (receipt.verdict, list(receipt.variables)) == ("green", [name])
    assert any(name in line for line in summarise(receipt))
    assert refusal(project) is None and is_verified(project)
    monkeypatch.delenv(name)
    assert refusal(project) == f"{receipt.id} ran with another value of {name}"
    assert not is_verified(project)
    assert gate_state(open_project(project.root)).verdict.state == "unknown"
    assert gate(project, staged=True).verdict == "red"


RECIPES = {
    "command": ('test "$LAX"', {}),
    "conditional": ("make check", makefile("$(GO)", heading="ifdef LAX\nGO = true\nendif")),
    "included": (
        "make check",
        {"rules": "GO = test $(LAX)\n", **makefile("$(GO)", heading="include rules")},
    ),
    "sub-make": ("make -C sub", {"sub/Makefile": "all:\n\ttest $$LAX\n"}),
    "script": ("make check", {"run.sh": 'test "${LAX:-}"', **makefile("sh run.sh")}),
    "python": ("python run.py", {"run.py": "import os\nos.environ['LAX']\n"}),
}


@pytest.mark.parametrize("recipe", RECIPES)
def test_wherever_the_recipe_refers_to_it(repo, monkeypatch, recipe):
    command, files = RECIPES[recipe]
    repo.write({**files, "unused.sh": "echo $OTHER", **settings(command)})
    monkeypatch.setenv("LAX", "secret")
    monkeypatch.setenv("OTHER", "1")
    receipt = gate(repo)
    assert (receipt.verdict, list(receipt.variables)) == ("green", ["LAX"])
    assert "secret" not in str(receipt.describe())
    private = receipt.redacted(Disclosure(names=False))
    assert "LAX" not in str(private.describe()) and not private.differing_variables()
    monkeypatch.setenv("LAX", "another")
    assert private.differing_variables()


def test_a_launchers_variable_and_a_definition_in_makeflags(repo, tmp_path, monkeypatch):
    launcher = script(tmp_path / "enter", ': "$PROFILE"; exec "$@"')
    repo.write(makefile("true") | settings("make check", launcher=str(launcher)))
    monkeypatch.setenv("PROFILE", "lax")
    monkeypatch.setenv("MAKEFLAGS", "FLAGS=")
    assert set(gate(repo).variables) == {"MAKEFLAGS", "PROFILE"}


@pytest.mark.parametrize("harmless", [(), ("JOB*",)])
def test_one_that_is_set_later_ends_reuse_unless_it_is_harmless(repo, monkeypatch, harmless):
    configured = settings("make check", profile="command", harmless_variables=list(harmless))
    repo.write(makefile("true $(JOBS)") | configured)
    repo.commit("Configure")
    first = gate(repo)
    monkeypatch.setenv("JOBS", "4")
    changed = f"the variable JOBS is not as {first.id} found it"
    assert refusal(repo) == (None if harmless else changed)
    assert list(gate(repo).variables) == ([] if harmless else ["JOBS"])
