"""What `init` writes for each client, and what it leaves alone."""

import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from agentkit.install import contents
from agentkit.install.clients import detect_clients
from tests.support.installing import (
    ALL_CLIENTS,
    SKILL,
    cli,
    init,
    load,
    snapshot,
    uninstall,
    user_skill,
)
from tests.support.repository import Repository

BEGIN = "<!-- agentkit:begin"


def notes(result, kind):
    return [note["path"] for note in result.json["notes"] if note["kind"] == kind]


def test_each_client_gets_its_parts_where_it_looks(project, home):
    init(project, *ALL_CLIENTS, "--ci")
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        assert project.read(name).count(BEGIN) == 1
    for folder in (".claude", ".agents"):
        assert (project.root / folder / "skills" / SKILL / "SKILL.md").is_file()
    for name, own in ((".mcp.json", {"alwaysLoad": True}), (".gemini/settings.json", {})):
        entry = {"command": "agentkit", "args": ["serve"], "timeout": 3_600_000, **own}
        assert load(project, name)["mcpServers"] == {"agda": entry}
    codex = load(project, ".codex/config.toml")["mcp_servers"]["agda"]
    assert (codex["args"], codex["tool_timeout_sec"]) == (["serve"], 3600)
    assert "AGDA_DIR" in codex["env_vars"]
    assert load(project, "opencode.json")["mcp"]["agda"]["command"] == ["agentkit", "serve"]
    assert list(load(project, ".codex/hooks.json")["hooks"]) == ["SessionStart", "Stop"]
    assert list(load(project, ".gemini/settings.json")["hooks"]) == ["SessionStart", "AfterAgent"]
    assert "agentkit gate check" in project.read(".github/workflows/agentkit.yml")
    project.commit("Install")
    for path in (home, project.root, shutil.which("agentkit").removesuffix("/agentkit")):
        project.run("git", "grep", "-F", path, expect=1)


def test_agent_hooks_let_a_teammate_without_agentkit_go_on(project):
    init(project)
    for (group,) in load(project, ".claude/settings.json")["hooks"].values():
        result = project.run("/bin/sh", "-c", group["hooks"][0]["command"], env={"PATH": "/none"})
        assert (result.returncode, result.output) == (0, "")


@pytest.mark.parametrize(
    ("signs", "clients"),
    [
        ([], ("claude", "codex")),
        (["AGENTS.md"], ("claude", "codex")),
        (["CLAUDE.md"], ("claude",)),
        (["GEMINI.md", "AGENTS.md"], ("codex", "gemini")),
        (["opencode.json", "AGENTS.md"], ("opencode",)),
    ],
)
def test_default_clients(tmp_path, signs, clients):
    for sign in signs:
        (tmp_path / sign).touch()
    assert detect_clients(tmp_path) == clients


def test_agent_adds_a_client_and_the_settings_take_one_away(project):
    init(project, "--agent=gemini")
    init(project, "--agent=claude")
    assert yaml.safe_load(project.read("agentkit.yaml"))["agents"]["clients"] == [
        "gemini",
        "claude",
    ]
    project.replace("agentkit.yaml", "  - gemini\n", "")
    init(project)
    assert not any((project.root / name).exists() for name in ("GEMINI.md", ".gemini", ".agents"))
    assert "no agent client named `cluade`" in init(project, "--agent=cluade", expect=2).stderr


def test_another_client_gets_agents_md_and_a_printed_entry(project):
    assert '{"agda": {"command": "agentkit"' in init(project, "--agent=other").stdout
    assert BEGIN in project.read("AGENTS.md")


def test_a_new_claude_md_does_not_hide_agents_md(project):
    project.write({"AGENTS.md": "Our rules\n"})
    init(project, "--agent=claude")
    assert project.read("CLAUDE.md").startswith(f"Our rules\n\n{BEGIN}")
    assert (project.root / "CLAUDE.md").is_symlink()


def test_nor_what_the_user_wrote_in_an_agents_md_that_init_made(project):
    init(project, "--agent=codex")
    project.write({"AGENTS.md": "Our rules\n" + project.read("AGENTS.md")})
    init(project, "--agent=claude")
    assert "Our rules" in project.read("CLAUDE.md")


def test_a_new_agents_md_does_not_hide_claude_md_from_opencode(project):
    project.write({"CLAUDE.md": "Our rules\n"})
    init(project, "--agent=opencode")
    assert load(project, "opencode.json")["instructions"] == ["CLAUDE.md"]


def test_the_block_goes_in_the_file_that_the_client_really_reads(project):
    gemini = '{"context": {"fileName": ["RULES.md"]}}'
    project.write(
        {"AGENTS.override.md": "", ".claude/CLAUDE.md": "", ".gemini/settings.json": gemini}
    )
    init(project)
    for name in ("AGENTS.override.md", ".claude/CLAUDE.md", "RULES.md"):
        assert BEGIN in project.read(name)


@pytest.mark.slow
def test_dry_run_shows_a_diff_and_no_terminal_means_no_writes(project):
    project.write({"CLAUDE.md": "Mine\n"})
    before = snapshot(project.root)
    diff = cli(project, "init", "--dry-run").stdout
    assert "--- a/CLAUDE.md\n+++ b/CLAUDE.md\n" in diff
    assert f" Mine\n+\n+{BEGIN}" in diff
    assert "--yes" in project.agentkit("init", expect=2).stderr
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        (".mcp.json", '{\n"a": 1\n"b": 2}', ".mcp.json:3"),
        (".mcp.json", '{"mcpServers": {},\n"mcpServers": {}}', ".mcp.json:2"),
        (".claude/settings.json", '{\n"hooks": []}', "settings.json:2"),
        (".claude/settings.json", '{"hooks":\n{"Stop": {}}}', "settings.json:2"),
        (".codex/config.toml", "a = 1\nb = \n", "config.toml:2"),
        (".codex/config.toml", "\nmcp_servers = {}\n", "config.toml:2"),
        (".pre-commit-config.yaml", "repos:\n- a\n b: c\n", "config.yaml:3"),
        (".pre-commit-config.yaml", "\nrepos: [{repo: meta}]\n", "config.yaml:2"),
        ("CLAUDE.md", f"a\n{BEGIN} -->\nno end\n", "CLAUDE.md:2"),
        ("CLAUDE.md", "Mine".encode("utf-16"), "CLAUDE.md:1"),
        ("agentkit.yaml", "version: 1\ngaet: {}\n", "agentkit.yaml:2"),
        ("agentkit.lock", '{"version": 2}', "agentkit.lock: format version 2"),
        ("agentkit.lock", '{"version": 1,\n"folders": ["../x"]}', "agentkit.lock:2"),
        ("agentkit.lock", "{\n<<<<<<< HEAD\n", "agentkit.lock:2: holds a merge conflict"),
        (".agents", "", ".agents: a file stands where"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_it_before_any_write(project, name, text, place):
    project.write({name: text})
    before = snapshot(project.root)
    assert place in init(project, "--agent=claude", "--agent=codex", expect=2).stderr
    assert snapshot(project.root) == before


def test_a_link_to_itself_is_not_replaced(project):
    (project.root / "AGENTS.md").symlink_to("AGENTS.md")
    assert "AGENTS.md: a link" in init(project, expect=2).stderr


def test_a_users_skill_of_the_same_name_stays_and_is_named(project):
    project.write({f".claude/skills/{SKILL}/SKILL.md": user_skill(SKILL), "kept/SKILL.md": "x"})
    (project.root / ".agents/skills").mkdir(parents=True)
    (project.root / ".agents/skills" / SKILL).symlink_to("../../kept")
    before = snapshot(project.root)
    result = init(project, "--agent=claude", "--agent=codex", "--json")
    assert notes(result, "yours") == [f".claude/skills/{SKILL}", f".agents/skills/{SKILL}"]
    assert before.items() <= snapshot(project.root).items()
    uninstall(project)
    assert snapshot(project.root) == before


def test_an_upgrade_in_a_clone_replaces_only_what_nobody_edited(project, tmp_path, monkeypatch):
    init(project)
    project.replace("AGENTS.md", BEGIN + " -->\n", BEGIN + " -->\nOur own line\n")
    project.write({"CLAUDE.md": project.read("CLAUDE.md") + "After the block\n"})
    project.commit("Install")
    project.git("clone", "--quiet", "--config=core.autocrlf=true", ".", tmp_path / "clone")
    clone = Repository(tmp_path / "clone")
    assert [change["path"] for change in init(clone, "--json").json["changes"]] == [
        ".git/hooks/pre-commit",
        ".git/hooks/pre-merge-commit",
        ".git/hooks/pre-applypatch",
    ]

    monkeypatch.setattr(contents, "render_instruction", lambda *_: "The next release\n")
    monkeypatch.setattr(contents, "skills_for", lambda *_: [])
    assert notes(init(clone, "--json"), "edited") == ["AGENTS.md"]
    assert clone.read("CLAUDE.md").endswith(
        "release\r\n<!-- agentkit:end -->\r\nAfter the block\r\n"
    )
    assert not (clone.root / ".claude/skills").exists()
    uninstall(clone)
    assert clone.read("CLAUDE.md") == "After the block\r\n"
    assert "Our own line" in clone.read("AGENTS.md")
    assert {path.name for path in clone.root.iterdir()} == {
        *(".git", "AGENTS.md", "CLAUDE.md", "Makefile", "lib.agda-lib")
    }


def test_uninstall_keeps_later_edits_reports_and_runs(project):
    init(project)
    project.write({"reports/a.md": "x", ".git/agentkit/runs/a.json": "{}", "agentkit.yaml": "[bad"})
    project.write({f".claude/skills/{SKILL}/SKILL.md": "Rewritten"})
    project.replace(".mcp.json", '"mcpServers": {', '"mcpServers": {"mine": {},')
    result = cli(project, "uninstall", "--yes", "--json")
    assert notes(result, "edited") == [f".claude/skills/{SKILL}/SKILL.md", "agentkit.yaml"]
    assert load(project, ".mcp.json") == {"mcpServers": {"mine": {}}}
    assert (project.read("reports/a.md"), project.read(".git/agentkit/runs/a.json")) == ("x", "{}")
    assert "Nothing to take out" in uninstall(project).stdout


def test_a_second_worktree_keeps_its_own_install_and_ignored_files_stay_out_of_the_lock(project):
    project.write({".gitignore": ".mcp.json\n"})
    init(project)
    project.commit("Install")
    assert ".mcp.json" not in project.read("agentkit.lock")
    second = project.add_worktree("second")
    assert [change["path"] for change in init(second, "--json").json["changes"]] == [".mcp.json"]
    assert "still has the install" in uninstall(second).stdout
    assert not (second.root / ".mcp.json").exists()
    init(project)
    assert project.git("status", "--porcelain") == ""
    uninstall(project)
    assert not (project.root / ".mcp.json").exists()


def test_a_moved_repository_still_uninstalls(project):
    init(project)
    moved = Repository(project.root.rename(project.root.with_name("moved")))
    uninstall(moved)
    assert not (moved.root / ".git/hooks/pre-commit").exists()
    assert moved.git("status", "--porcelain") == ""


@pytest.mark.slow
@pytest.mark.parametrize(("answers", "code"), [("n\n", 2), ("y\nn\n", 2), ("y\ny\n", 0)])
def test_writing_through_a_link_that_leaves_the_repository_needs_consent(project, answers, code):
    (shared := project.root.with_name("shared")).mkdir()
    (project.root / ".claude").symlink_to(shared)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answers.encode())
    done = subprocess.run(
        ["agentkit", "init"], cwd=project.root, stdin=terminal, capture_output=True, text=True
    )
    os.close(keyboard), os.close(terminal)
    assert f"{shared}/settings.json (outside the repository)" in done.stdout
    assert (done.returncode, (shared / "settings.json").exists()) == (code, code == 0)
    assert code or str(shared) not in project.read("agentkit.lock")


def test_flags_keep_the_launcher_apart_and_edit_the_users_settings_in_place(project):
    project.write({"agentkit.yaml": "# Ours\ngate:\n  timeout: 60  # long\n"})
    init(project, "--gate=nix develop --command make all")
    assert project.read("agentkit.yaml") == (
        '# Ours\ngate:\n  launcher: "nix develop --command"\n  commands:\n'
        '    check: "make all"\n  timeout: 60  # long\n'
    )
    init(project, "--gate=make other")
    assert "`make other`" in project.read("CLAUDE.md")
    uninstall(project)
    assert project.read("agentkit.yaml") == "# Ours\ngate:\n  timeout: 60  # long\n"


@pytest.mark.parametrize("flag", ["--server", "--gate", "--launcher"])
def test_a_home_path_never_enters_a_shared_file(project, home, flag):
    assert "path in a home folder" in init(project, flag, f"{home}/bin/x", expect=2).stderr
    assert project.git("status", "--porcelain") == ""
    init(project, flag, f"{home}/bin/x", "--private")


def test_from_adds_skills_and_templates_that_a_teammate_leaves_alone(project, tmp_path):
    source = Repository(tmp_path / "configuration")
    source.write(
        {"skills/mine/SKILL.md": user_skill("mine"), "templates/instruction.md.j2": "Own\n"}
    )
    source.write({"templates/workflow.yml.j2": "name: own\n"})
    init(project, "--from", source.root, "--ci")
    assert project.read(".github/workflows/agentkit.yml") == "name: own\n"
    assert project.read("CLAUDE.md") == f"{BEGIN} -->\nOwn\n<!-- agentkit:end -->\n"
    source.replace("skills/mine/SKILL.md", "Mine.", "Newer.")
    init(project)
    assert "Newer." in project.read(".agents/skills/mine/SKILL.md")
    project.commit("Install")
    project.run("git", "grep", "-F", source.root.name + "/", expect=1)
    project.git("clone", "--quiet", ".", tmp_path / "clone")
    init(clone := Repository(tmp_path / "clone"))
    assert clone.git("status", "--porcelain") == ""
    assert "neither" in init(project, "--from", tmp_path, expect=2).stderr


def test_outside_a_repository_and_without_a_gate(tmp_path):
    folder = Repository(tmp_path)
    assert "no gate was found" in init(folder).stdout
    assert "no git repository" in init(folder, "--gate=true").stdout
    assert "needs a git repository" in init(folder, "--private", expect=2).stderr
    uninstall(folder)
    assert not list(tmp_path.iterdir())


def test_a_version_1_install_still_uninstalls(repo):
    sample = json.loads(Path(__file__).with_name("version-1.json").read_text())
    repo.write(sample["installed"])
    uninstall(repo)
    left = repo.git("ls-files", "--others").splitlines()
    assert {name: repo.read(name) for name in left} == sample["original"]


def test_it_names_the_gate_and_warns_of_one_that_cannot_start(project):
    said = init(project, "--gate=no-such-nix build").stdout
    assert "`no-such-nix` is not on PATH, so `no-such-nix build` blocks every commit" in said
    assert "The gate is `no-such-nix build`." in said
    assert "blocks" not in init(project, "--hook=none").stdout
    assert "blocks" not in init(project, "--hook=git", "--gate=cd src && true").stdout
