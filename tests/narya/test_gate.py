"""A Narya project's gate, and its install."""

import json
import os

import pytest

from agentkit.process.task import Task
from agentkit.server.dispatch import dispatch
from tests.support.gates import gate, makefile, refusal, settings
from tests.support.narya import NAT, paths_library
from tests.support.repository import Repository

WRONG = f"{NAT}def wrong : ℕ ≔ Type\n"


def test_the_example_is_green_and_covered(paths):
    receipt = gate(paths)
    assert (receipt.verdict, receipt.checker, receipt.findings) == ("green", "narya", ())
    assert (receipt.coverage.checked, receipt.coverage.total) == (5, 5)
    assert receipt.checker_version and not paths.git("status", "--porcelain")


def test_the_server_counts_no_modules_that_narya_did_not_name(paths, tools):
    answer = json.loads(dispatch(tools(paths).service, Task(), "check_project", {}).text)
    assert (answer["modulesChecked"], answer["coverage"]) == (None, {"checked": 5, "total": 5})


def test_without_a_makefile_every_file_is_checked(narya, repo):
    repo.write({"lib/nat.ny": NAT, "lib/odd name.ny": 'import "nat"\necho (0 : ℕ)\n'})
    receipt = gate(repo)
    assert (receipt.verdict, receipt.coverage.checked, receipt.findings) == ("green", 2, ())


@pytest.mark.parametrize(
    ("text", "command", "verdict", "cause", "line", "code"),
    [
        (WRONG, "narya a.ny", "red", "proof", 2, "E0401"),
        (WRONG, "narya a.ny 2>&1 | cat", "contradicted", "proof", 2, "E0401"),
        ("def open : Type ≔ ?\n", "narya -no-reformat a.ny", "red", "proof", None, "E3002"),
    ],
)
def test_a_rejection_has_its_line_and_code(narya, repo, text, command, verdict, cause, line, code):
    repo.write({"a.ny": text, **settings(command)})
    receipt = gate(repo)
    (error,) = receipt.diagnostics
    assert (receipt.verdict, receipt.cause) == (verdict, cause)
    assert (error.file, error.line, error.code) == ("a.ny", line, code)


@pytest.mark.parametrize(
    ("command", "cause"), [("narya b.ny", "missing-library"), ("narya -wrong a.ny", "usage")]
)
def test_a_failure_that_is_no_wrong_proof(narya, repo, command, cause):
    repo.write({"a.ny": NAT, **settings(command)})
    assert gate(repo).cause == cause


def test_the_recipe_sees_what_it_would_without_the_wrapper(narya, repo):
    repo.write({"a.ny": f"{NAT}echo (1 : ℕ)\n", ".gitignore": "*.txt\n"})
    repo.write(makefile("narya -no-reformat a.ny >out.txt 2>err.txt"))
    assert gate(repo).verdict == "green"
    assert (repo.read("out.txt"), repo.read("err.txt")) == ("1\n  : ℕ\n\n", "")


def test_what_narya_lets_through_is_found_in_the_import_closure(narya, tmp_path):
    (tmp_path / "outside.ny").write_text("axiom Far : Type\n")
    main = 'import "../outside"\naxiom A : Type\ndef a : A ≔ a\nquit\ndef b : A ≔ Type\n'
    files = {"main.ny": main, "orphan.ny": WRONG, ".gitignore": "*.nyo\n"}
    project = Repository.create(tmp_path / "lib", files | settings("narya -no-reformat main.ny"))
    receipt = gate(project)
    assert (receipt.verdict, receipt.coverage.missing) == ("green", ("orphan.ny",))
    assert {each.rule: each.line for each in receipt.findings} == {
        "unchecked-files": None,
        "imported-assumption": 1,
        "axiom": 2,
        "unbounded-recursion": 3,
        "skipped-code": 4,
    }
    assert refusal(project) is None
    (tmp_path / "outside.ny").write_text("axiom Near : Type\n")
    assert "outside.ny" in refusal(project)


def test_a_compiled_file_that_hides_a_wrong_proof_is_no_pass(real_narya, tmp_path):
    library = paths_library(tmp_path / "paths")
    library.write(settings("narya -no-reformat src/everything.ny"))
    assert [gate(library).coverage.checked for _ in ("cold", "warm")] == [5, 5]
    library.write({"src/list.ny": WRONG})
    os.utime(library.root / "src/list.ny", (0, 0))
    library.run("narya", "-no-reformat", "src/everything.ny", expect=0)
    assert gate(library).contradicted_by == ("stale-build",)


@pytest.mark.slow
def test_init_registers_the_server_and_doctor_reaches_narya(paths):
    paths.agentkit("init", "--yes", "--agent", "claude")
    server = json.loads(paths.read(".mcp.json"))["mcpServers"]["narya"]
    assert server["args"] == ["serve", "--name", "narya"]
    skills = {each.name for each in (paths.root / ".claude/skills").iterdir()}
    assert "proving-in-narya" in skills and not any("agda" in name for name in skills)
    assert "as the gate does" in paths.agentkit("doctor", expect=None).output
