"""A private install: git sees nothing, and every worktree has it."""

from pathlib import Path

import pytest

from agentkit.project.project import open_project
from tests.support.installing import ALL_CLIENTS, SKILL, init, load, snapshot, uninstall
from tests.support.repository import Repository

pytestmark = pytest.mark.slow

PARTS = ("CLAUDE.local.md", ".claude/settings.local.json", ".mcp.json", f".claude/skills/{SKILL}")


def is_clean(*repos):
    return all(repo.git("status", "--porcelain", "-uall") == "" for repo in repos)


def test_every_worktree_gets_it_and_git_sees_nothing(project, home):
    earlier = project.add_worktree("earlier")
    before = snapshot(project.root, earlier.root, home)
    private_home = Path(init(project, "--private", *ALL_CLIENTS, "--json").json["private_home"])
    later, doomed = project.add_worktree("later"), project.add_worktree("doomed")
    for repo in (project, earlier, later):
        assert all((repo.root / part).exists() for part in PARTS)
        assert open_project(repo.root).reports_folder == private_home / "reports"
    assert private_home.is_relative_to(home)
    assert is_clean(project, earlier, later)
    project.git("worktree", "remove", doomed.root)
    assert init(later, "--json").json["changes"] == []
    uninstall(later)
    assert snapshot(project.root, earlier.root, home) == before
    assert {path.name for path in later.root.iterdir()} == {".git", "Makefile", "lib.agda-lib"}


def test_beside_tracked_files_it_uses_local_ones_or_says_what_it_skipped(project):
    tracked = {"AGENTS.md": "Our rules\n", "GEMINI.md": "", ".pre-commit-config.yaml": "repos: []"}
    server = '{"mcpServers": {"agda": {"command": "agda-mcp"}}}'
    project.write(
        {**tracked, ".claude/settings.json": "{}", "opencode.json": "{}", ".mcp.json": server}
    )
    project.commit("Configure")
    result = init(project, "--private", *ALL_CLIENTS, "--json").json
    assert is_clean(project)
    assert "agentkit:begin" in project.read(".claude/rules/agentkit.md")
    assert not (project.root / "CLAUDE.local.md").exists()  # It would hide AGENTS.md.
    assert "\nOur rules\n" in project.read("AGENTS.override.md")
    assert load(project, ".opencode/opencode.json")["instructions"] == [".opencode/agentkit.md"]
    skipped = {
        note["path"]: note["remedy"] for note in result["notes"] if note["kind"] == "skipped"
    }
    assert skipped.keys() == {".mcp.json", "GEMINI.md"}
    assert "claude mcp add-json --scope local agda" in skipped[".mcp.json"]


def test_it_keeps_out_of_an_agents_md_that_may_yet_be_committed(project):
    project.write({"AGENTS.md": "Draft\n"})
    init(project, "--private", "--agent=codex", "--agent=opencode")
    assert project.read("AGENTS.md") == "Draft\n"


def test_a_moved_worktree_keeps_its_install_and_gives_it_up(project):
    init(project, "--private")
    moved = Repository(project.root.with_name("moved"))
    project.git("worktree", "move", project.add_worktree("first").root, moved.root)
    result = init(moved, "--json").json
    assert (result["changes"], result["notes"]) == ([], [])
    uninstall(project)
    assert {path.name for path in moved.root.iterdir()} == {".git", "Makefile", "lib.agda-lib"}


def test_worktrees_inside_a_bare_repository(project):
    project.git("clone", "--quiet", "--bare", ".", "../bare.git")
    project.git("-C", "../bare.git", "worktree", "add", "--quiet", "main", "main")
    first = Repository(project.root.parent / "bare.git/main")
    init(first, "--private")
    second = first.add_worktree("second")
    assert all((second.root / part).exists() for part in PARTS)
    assert is_clean(first, second)


def test_a_file_that_gitignore_would_bring_back_is_skipped(project):
    project.write({".gitignore": "!*.json\n"})
    project.commit("Ignore")
    assert "cannot be hidden" in init(project, "--private").stdout
    assert is_clean(project)


def test_a_private_file_that_became_tracked_is_never_touched(project):
    init(project, "--private")
    project.git("add", "--force", ".mcp.json")
    project.commit("Share the server")
    init(project)
    uninstall(project)
    assert is_clean(project)


def test_a_shared_configuration_folder_gets_it_once_and_new_worktrees_nothing(project):
    second, shared = project.add_worktree("second"), project.root.parent
    (shared / ".claude").mkdir()
    (shared / ".mcp.json").write_text("{}\n")
    project.write({".git/info/exclude": ".claude\n.mcp.json\n"})
    for repo in (project, second):
        for name in (".claude", ".mcp.json"):
            (repo.root / name).symlink_to(f"../{name}")
    before = snapshot(shared)
    changes = init(project, "--private", "--json").json["changes"]
    assert {change["path"] for change in changes if not change["outside"]} == {
        ".git/hooks/pre-applypatch",
        ".git/hooks/pre-commit",
        ".git/hooks/pre-merge-commit",
        str(open_project(project.root).settings_path),
    }
    assert "agentkit:begin" in second.read(".claude/rules/agentkit.md")
    new = project.add_worktree("new")
    assert "does not link" in init(new).stdout
    assert {path.name for path in new.root.iterdir()} == {".git", "Makefile", "lib.agda-lib"}
    project.git("worktree", "remove", new.root)
    uninstall(second)
    assert snapshot(shared) == before


def test_a_shared_folder_that_is_not_above_the_worktrees_takes_no_rule(project, home):
    (project.root / ".claude").symlink_to(home)
    init(project, "--private")
    assert "agentkit:begin" in (home / "CLAUDE.md").read_text()


def test_reports_and_edited_settings_outlive_an_uninstall_and_are_found_again(project):
    init(project, "--private")
    settings = open_project(project.root).settings_path
    settings.write_text(settings.read_text() + "site: {title: Mine}\n")
    assert "still holds your reports or settings" in uninstall(project).stdout
    init(project, "--private")
    assert open_project(project.root).settings.site.title == "Mine"


@pytest.mark.parametrize("flag", ["--ci", "--hook=pre-commit"])
def test_what_must_be_tracked_cannot_be_private(project, flag):
    assert "writes nothing" in init(project, "--private", flag, expect=2).stderr


def test_it_does_not_go_on_top_of_a_shared_install(project):
    init(project)
    assert "has a shared install" in init(project, "--private", expect=2).stderr
