"""What the release itself stored opens whole after an upgrade in place."""

import os
import shutil
from pathlib import Path

import pytest

from tests.compatibility.installation import Installation
from tests.support.installing import AGDA_PROJECT, ALL_CLIENTS, snapshot, user_skill
from tests.support.programs import ROOT, require
from tests.support.repository import Repository
from tests.support.stored import assert_holds
from tests.support.transcripts import Session, write_log

pytestmark = pytest.mark.slow

USERS_FILES = {
    "AGENTS.md": "# Mine\r\n\r\nNo newline ends this",
    ".mcp.json": '{\n\t"mcpServers": {"other": {"command": "true"}}\n}\n',
    ".codex/config.toml": '# Mine\nmodel = "mine"\n',
    ".gitignore": "_build/",
}


@pytest.fixture
def upgrade(release, tmp_path, monkeypatch):
    """`agentkit` is the release until this is called. Then it is today's, at the same path."""
    installation = Installation(tmp_path / "venv", release)
    monkeypatch.setenv("PATH", str(installation.bin), prepend=os.pathsep)

    def install(checkout):
        installation.install(checkout)
        script = "import agentkit; print(agentkit.__file__)"
        origin = Repository(tmp_path).run(installation.python, "-c", script, expect=0).stdout
        assert Path(origin.strip()).is_relative_to(checkout)

    install(release)
    return lambda: install(ROOT)


def answers(repo, *questions):
    return {each: repo.agentkit(*each.split(), "--json").json for each in questions}


def claims_in(answered):
    return answered["report check --strict"]["reports"][0]["claims"]


def test_runs_and_a_report(upgrade, tmp_path):
    require("agda")
    Repository(tmp_path).agentkit("demo", "demo")
    demo = Repository(tmp_path / "demo")
    transcript = write_log(tmp_path / "session.jsonl", Session(cwd=demo.root).claude())
    demo.agentkit("runs", "import", transcript)
    runs = demo.agentkit("runs", "list", "--json").json["runs"]
    assert [run["kind"] for run in runs].count("calls") == 2
    assert {run.get("verdict") for run in runs} == {"green", "red", None}
    shown = [f"runs show {run['id']}" for run in runs]
    before = answers(demo, "runs list", "verify", "report check --strict", *shown)
    site = Path(demo.agentkit("site", "build", "--json").json["path"])
    pages = {page.relative_to(site) for page in site.rglob("*.html")}

    upgrade()

    after = answers(demo, *before)
    for old, new in zip(claims_in(before), claims_in(after), strict=True):
        assert old.pop("text") in new["text"]  # A claim may be marked with more of its sentence.
    assert_holds(after, before)
    demo.agentkit("runs", "import", transcript)
    assert_holds(demo.agentkit("runs", "list", "--json").json, before["runs list"])
    (site / "index.html").unlink()
    demo.agentkit("site", "build")
    pages.remove(Path("lists/scripted/claims/contradicted.html"))  # It could only be empty.
    assert pages <= {page.relative_to(site) for page in site.rglob("*.html")}
    assert demo.git("status", "--porcelain") == ""
    checks = demo.agentkit("doctor", "--json", expect=1).json["checks"]
    assert {each["remedy"] for each in checks if each["status"] == "problem"} == {
        "Run `agentkit init`."
    }
    demo.agentkit("init", "--yes")
    assert "agentkit search" in demo.read("CLAUDE.md")
    demo.agentkit("doctor")


@pytest.mark.parametrize("init_again", [False, True], ids=["as-stored", "after-init"])
@pytest.mark.parametrize("flags", [[], ["--private"]], ids=["shared", "private"])
def test_an_install(upgrade, tmp_path, home, flags, init_again):
    repo = Repository.create(tmp_path / "project", AGDA_PROJECT | USERS_FILES)
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\necho 'my own hook'\n"})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    before = snapshot(repo.root, home)
    repo.agentkit("init", "--yes", *ALL_CLIENTS, *flags)
    installed = snapshot(repo.root, home)
    assert installed != before

    upgrade()

    if init_again:
        repo.agentkit("init", "--yes")
        gone = installed.keys() - snapshot(repo.root, home).keys()
        assert all("packaging-an-agda-corpus/scripts" in each for each in gone)
        if flags:
            assert repo.git("status", "--porcelain") == ""
    repo.agentkit("uninstall", "--yes")
    assert snapshot(repo.root, home) == before


@pytest.mark.parametrize("flags", [[], ["--private"]], ids=["shared", "private"])
def test_an_install_from_a_folder(upgrade, tmp_path, home, flags):
    repo, source = Repository.create(tmp_path / "project", AGDA_PROJECT), Repository(home / "own")
    source.write({f"skills/{name}/SKILL.md": user_skill(name) for name in ("kept", "dropped")})
    source.write({"templates/instruction.md.j2": "Own\n"})
    before = snapshot(repo.root)
    repo.agentkit("init", "--yes", "--from", source.root, *flags)

    upgrade()

    source.replace("skills/kept/SKILL.md", "Mine.", "Newer.")
    shutil.rmtree(source.root / "skills/dropped")
    repo.agentkit("update", "--yes")
    if flags:
        repo.agentkit("init", "--yes", "--share")
    assert "Newer." in repo.read(".claude/skills/kept/SKILL.md")
    assert "\nOwn\n" in repo.read("CLAUDE.md")
    assert not (repo.root / ".claude/skills/dropped").exists()
    repo.agentkit("uninstall", "--yes")
    assert snapshot(repo.root) == before


@pytest.mark.parametrize("flags", [[], ["--private"]], ids=["shared", "private"])
def test_the_releases_hook_still_gates_commits(upgrade, tmp_path, flags):
    gate = {"Makefile": "check:\n\ttest ! -e Bad.agda\n"}
    repo = Repository.create(tmp_path / "project", AGDA_PROJECT | gate)
    repo.agentkit("init", "--yes", "--agent=claude", *flags)

    upgrade()

    checks = repo.agentkit("doctor", "--json", expect=None).json["checks"]
    hooks = [each for each in checks if each["topic"] == "hook"]
    # The release had no hook for `git am`.
    assert {each["status"] for each in hooks if "pre-applypatch" not in each["message"]} == {"ok"}
    for name, code in [("Good.agda", 0), ("Bad.agda", 1)]:
        repo.write({name: "-- A module.\n"})
        repo.git("add", "--all")
        repo.run("git", "commit", "--message", name, expect=code)
    runs = repo.agentkit("runs", "list", "--json").json["runs"]
    assert sorted(run["verdict"] for run in runs) == ["green", "red"]
