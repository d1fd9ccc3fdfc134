"""The identity of the sources, in odd repositories."""

import os

import pytest

from agentkit.project.project import open_project
from agentkit.sources.globs import Globs
from agentkit.sources.snapshot import snapshot_of, working_snapshot
from tests.support.gates import GOOD, agda_project, gate, settings
from tests.support.repository import Repository


@pytest.fixture
def project(tmp_path):
    return agda_project(tmp_path)


def snapshot(repository):
    return working_snapshot(open_project(repository.root))


def test_the_working_tree_is_what_adding_all_would_commit(project):
    project.write({"tracked.log": "", ".gitignore": "tracked.log\n", 'é \n"x': "", "gone": ""})
    project.git("add", "--force", "tracked.log", "gone")
    (project.root / "gone").unlink()
    project.write({"gone/now-a-folder": "", os.fsdecode(b"latin-\xe9"): ""})
    (project.root / "link").symlink_to("nowhere")
    objects = project.git("count-objects")
    before = snapshot(project)
    assert project.git("count-objects") == objects
    project.commit("All")
    assert before == snapshot_of(open_project(project.root), "HEAD")


@pytest.mark.parametrize(
    "preparation",
    [
        ["status"],
        ["update-index", "--assume-unchanged", "Good.agda"],
        ["update-index", "--skip-worktree", "Good.agda"],
        ["update-index", "--split-index"],
        ["config", "core.ignoreStat", "true"],
    ],
)
def test_an_edit_of_the_same_size_and_time_is_seen(project, preparation):
    path = project.root / "Good.agda"
    os.utime(path, (1e9, 1e9))
    project.git("add", "--all")
    project.git(*preparation)
    project.write({".git/index.lock": ""})
    before = snapshot(project)
    project.write({"Good.agda": GOOD.replace("t :", "u :")})
    os.utime(path, (1e9, 1e9))
    assert snapshot(project).sources != before.sources


def test_a_sparse_checkout_does_not_vouch_for_absent_files(project):
    project.write({"far/away": "text", **settings("test ! -e far/away")})
    project.commit("Add")
    project.git("sparse-checkout", "set", "--sparse-index", "near")
    assert gate(project).verdict == "green"
    assert gate(project, staged=True).verdict == "red"


def test_a_nested_repository_counts_even_without_commits(project):
    project.git("init", "--quiet", "vendor")
    before = snapshot(project)
    project.write({"vendor/V.agda": ""})
    assert snapshot(project).sources != before.sources


def test_a_shallow_detached_clone(project, tmp_path):
    project.write(settings("git log --oneline"))
    project.commit("Second")
    project.git("clone", "--quiet", "--depth=1", f"file://{project.root}", tmp_path / "a:b")
    clone = Repository(tmp_path / "a:b")
    clone.git("checkout", "--quiet", "--detach")
    clone.replace("agentkit.yaml", "gate:", "gate:  # Not staged")
    receipt = gate(clone, staged=True)
    assert (receipt.verdict, receipt.branch, bool(receipt.checkout)) == ("green", None, True)


INSTALLED = [
    "AGENTS.md", "CLAUDE.md", "GEMINI.md", "agentkit.lock", ".mcp.json", "opencode.jsonc",
    ".agents/skills/a/Example.agda", ".claude/settings.json", ".codex/config.toml",
    ".gemini/settings.json", ".opencode/a", ".pre-commit-config.yaml", ".github/workflows/a.yml",
]  # fmt: skip
REPORTS = ["reports/2026-01-01-a.md", "reports/runs/gate-1.json"]
SOURCES = [
    "README.lagda.md", "docs/adr/A.lagda.md", "docs/a.agda-lib", "reports/R.lagda.md",
    "reports/tool.py", "Makefile", "flake.nix",
]  # fmt: skip


@pytest.mark.parametrize("profile", ["agda", "agda-algebras", "lean", "rocq", "command"])
def test_what_is_inert(repo, profile):
    repo.write(settings(profile=profile))
    inert = REPORTS + (INSTALLED if profile != "command" else [])
    before = snapshot(repo).sources
    repo.write(dict.fromkeys(inert, ""))
    assert snapshot(repo).sources == before
    for path in SOURCES + (["README.md"] if profile == "command" else []):
        repo.write({path: ""})
        assert before != (before := snapshot(repo).sources), path


def test_prose_that_the_gate_reads_is_a_source(project):
    project.write({"README.md": "", "docs/a.md": "", **settings(sources=["docs"])})
    (project.root / "Readme.lagda.md").symlink_to("README.md")
    before = snapshot(project).sources
    for path in ("README.md", "docs/a.md"):
        project.write({path: "edited"})
        assert before != (before := snapshot(project).sources), path


@pytest.mark.parametrize("pattern", ["a/b", "a/b/", "./a/b/**", "a/**/*.v", "**/c.v", "*.v", "/a"])
def test_globs_as_people_write_them(pattern):
    assert "a/b/c.v" in Globs([pattern])
    assert "ab/c.vo" not in Globs([pattern])
