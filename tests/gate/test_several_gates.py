"""A project with more than one gate: `gate --all`, what each covers, and the gate for commits."""

import os

import pytest
import yaml

from tests.support.gates import BAD, gate, rules, script, settings
from tests.support.installing import cli, init
from tests.support.repository import Repository


def test_all_runs_every_gate_and_exits_as_the_first_failure(repo):
    repo.write(settings(commands={"a": "true", "b": "exit 3", "c": "exit 4", "d": ":"}))
    assert cli(repo, "gate", "--all", expect=3).stdout.endswith("a green, b red, c red, d green\n")
    repo.commit("Gates")
    answer = cli(repo, "gate", "--all", "--staged", "--json", expect=3).json
    assert [each["reused"] for each in answer["gates"]] == [True, False, False, True]
    assert not answer["passed"]
    assert "takes no gate's name" in cli(repo, "gate", "--all", "a", expect=125).stderr


@pytest.mark.parametrize("setting", [{"commit": "quik"}, {"covers": {"quik": ["a"]}}])
def test_a_setting_that_names_no_gate_is_an_error(repo, setting):
    repo.write(settings(commands={"full": ":", "quick": ":"}, **setting))
    assert "`quik`, which is no gate" in cli(repo, "gate", expect=125).stderr


CERTIFICATES = "src/FLRP/Certificates/SmallLatticeReps"
MAKEFILE = f"""\
.PHONY: check check-certificates check-links check-links-test
check:
\tagda src/A.agda
check-certificates:
\tagda {CERTIFICATES}/C.agda
check-links-test:
\t@echo tested
check-links:
\tgrep -q A docs/links.md
"""


def test_each_gate_of_agda_algebras_answers_for_its_own_files(tmp_path, agda):
    files = {
        "agda-algebras.agda-lib": "name: agda-algebras\ninclude: src\n",
        ".gitignore": "_build\n",
        "Makefile": MAKEFILE,
        "src/A.agda": "module A where\n",
        f"{CERTIFICATES}/C.agda": "module FLRP.Certificates.SmallLatticeReps.C where\n",
        "docs/links.md": "A\n",
        **settings(launcher="env"),
    }
    project = Repository.create(tmp_path / "algebras", files)
    assert len(cli(project, "gate", "--all", "--strict", "--json").json["gates"]) == 4

    project.write({"docs/links.md": "Stale.\n"})
    project.commit("Prose")
    cli(project, "verify")
    cli(project, "verify", "--gate", "check-links", expect=1)
    cli(project, "gate", "check-links", "--staged", expect=2)

    project.write({f"{CERTIFICATES}/Orphan.agda": BAD})
    assert rules(gate(project)) == set()
    missing = gate(project, name="check-certificates").coverage.missing
    assert missing == (f"{CERTIFICATES}/Orphan.agda",)

    project.write(settings("make check"))
    assert gate(project).coverage.total == 3


def test_the_ledger_commits_through_its_warm_gate(tmp_path, agda, home, monkeypatch):
    """This `nix` only notes its calls, and runs the command that `develop` is given."""
    nix = (
        'echo "$1" >>"$HOME/nix"; [ "$1" = build ] && exit $(cat "$HOME/code"); shift 2; exec "$@"'
    )
    script(tmp_path / "bin/nix", nix)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    files = {
        "formal-ledger.agda-lib": "name: formal-ledger\ninclude: src\n",
        ".gitignore": "_build\n",
        "src/Ledger.lagda.md": "```agda\nmodule Ledger where\n```\n",
    }
    project = Repository.create(tmp_path / "ledger", files)
    init(project, "--agent", "claude")
    assert yaml.safe_load(project.read("agentkit.yaml"))["gate"]["launcher"].startswith("nix dev")
    assert "agentkit gate --all" in project.read("CLAUDE.md")

    project.git("add", "--all")
    assert "gate agda" in project.run("git", "commit", "-m", "Install", expect=0).stderr
    again = project.run("git", "commit", "--allow-empty", "-m", "Again", expect=0).stderr
    assert "reused" in again and "gate agda" in again
    assert "build" not in (home / "nix").read_text()
    assert "gate agda" in cli(project, "verify").stdout
    cli(project, "verify", "--gate", "build", expect=1)

    # The warm gate's pass does not hide the first gate's failure.
    (home / "code").write_text("1")
    cli(project, "gate", expect=1)
    assert "gate build: failed" in cli(project, "verify", expect=1).stdout
