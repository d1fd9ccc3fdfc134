"""Libraries that lie below the root, and gates that know no checker."""

import pytest

from agentkit.gate.exit_codes import exit_status
from agentkit.install.doctor.checkers import check_gate
from agentkit.project.project import open_project
from agentkit.toolchain.detect import gate_profile, gate_setup
from tests.support.gates import BAD, GOOD, gate, makefile, rules, settings

LIBRARY = "include: .\n"


def test_a_hidden_failure_two_folders_down(repo, agda):
    repo.write({"spec/agda/lib.agda-lib": LIBRARY, "spec/agda/Bad.agda": BAD})
    repo.write(makefile("cd spec/agda && agda Bad.agda | tee check.log"))
    receipt = gate(repo)
    assert (exit_status(receipt), receipt.diagnostics[0].file) == (123, "spec/agda/Bad.agda")


def test_every_library_is_checked_without_a_makefile(repo, agda):
    for folder in ("one", "deep/er/two"):
        files = {"a.agda-lib": LIBRARY, "Everything.agda": "import Good\n", "Good.agda": GOOD}
        repo.write({f"{folder}/{name}": text for name, text in files.items()})
    receipt = gate(repo, strict=True)
    assert (receipt.verdict, receipt.coverage.checked) == ("green", 4)
    repo.write({"deep/er/two/Good.agda": BAD})
    assert gate(repo).verdict == "red"


@pytest.mark.parametrize(
    ("path", "profile"),
    [
        ("a/b/lakefile.toml", "lean"),
        ("a/b/_CoqProject", "rocq"),
        ("a/b/formal-ledger.agda-lib", "agda"),
        ("a/b/Sample.agda", "command"),
        ("ignored/b/a.agda-lib", "command"),
        (".claude/skills/a/a.agda-lib", "command"),
    ],
)
def test_detection_at_any_depth(repo, path, profile):
    repo.write({path: "", ".gitignore": "ignored\n"})
    assert gate_profile(open_project(repo.root)).name == profile


@pytest.mark.parametrize("exclude", [[], ["spec"]])
def test_a_command_gate_beside_proofs_says_so_and_so_does_doctor(repo, exclude):
    repo.write({"spec/agda/Bad.agda": BAD, **settings("true", profile="command", exclude=exclude)})
    assert rules(gate(repo)) == (set() if exclude else {"unaudited-proofs"})
    project = open_project(repo.root)
    [check] = check_gate(project, gate_setup(project))
    assert check.status == ("ok" if exclude else "warning")
