"""`doctor` on working installs, and on ones that are broken in the ordinary ways."""

import json
import os
import sys

import pytest

from tests.support.installing import SKILL, cli, init, script, snapshot

pytestmark = pytest.mark.slow

# Enough of a server to be started and asked for its tools.
SERVER = """#!{python}
import json, sys
print("a launcher's banner", flush=True)
for request in map(json.loads, sys.stdin):
    results = {{
        "initialize": {{"protocolVersion": "2025-06-18", "capabilities": {{"tools": {{}}}},
                       "serverInfo": {{"name": "mine", "version": "1"}}}},
        "tools/list": {{"tools": [{{"name": "type_of", "inputSchema": {{"type": "object"}}}}]}},
    }}
    if "id" in request:
        known = request["method"] in results
        unknown = {{"error": {{"code": -32601, "message": "no such method"}}}}
        reply = {{"result": results[request["method"]]}} if known else unknown
        print(json.dumps({{"jsonrpc": "2.0", "id": request["id"], **reply}}), flush=True)
"""


def doctor(repo, expect):
    """The messages, by topic and status."""
    found = {}
    for check in cli(repo, "doctor", "--json", expect=expect).json["checks"]:
        assert check["remedy"] or check["status"] in ("ok", "unknown")
        key = check["topic"], check["status"]
        found[key] = f"{found.get(key, '')}{check['message']}\n"
    return found


@pytest.fixture
def programs(tmp_path, project, monkeypatch):
    """A server, and two programs that say which Agda they would be."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    script(project, "../bin/agda-mcp", SERVER.format(python=sys.executable))
    for name, version in (("agda", "2.8.0"), ("old-agda", "2.6.4")):
        script(project, f"../bin/{name}", f"#!/bin/sh\necho Agda version {version}\n")


def test_the_built_in_server_is_started_and_compared_and_leaves_no_trace(library):
    init(library, "--agent=codex")
    before = snapshot(library.root)
    found = doctor(library, 0)
    assert "check_file" in found["server", "ok"]
    assert "as the gate does" in found["checker", "ok"]
    assert found["hook", "ok"].count("reaches agentkit") == 3
    assert snapshot(library.root) == before


def test_a_server_with_another_agda_than_the_gates(project, programs):
    init(project, "--hook=none", "--agent=claude", "--server=agda-mcp --agda-bin=old-agda")
    found = doctor(project, 1)
    assert "1 tool: type_of" in found["server", "ok"]
    assert "runs agda 2.6.4, but the gate runs 2.8.0" in found["checker", "problem"]


def test_the_agda_on_path_says_nothing_of_a_gate_that_brings_its_own(project, programs):
    script(project, "../bin/nix", "#!/bin/sh\n")
    init(
        project,
        "--hook=none",
        "--agent=claude",
        "--server=agda-mcp --agda-bin agda",
        "--gate=nix build",
    )
    assert "the gate's version is not known" in doctor(project, 0)["checker", "unknown"]


def test_stale_paths_and_a_server_that_does_not_start(project, programs):
    other = project.add_worktree("other")
    entry = {"command": "no-such-mcp", "args": [f"--cwd={other.root}", f"{other.root}-removed"]}
    project.write({".mcp.json": json.dumps({"mcpServers": {"agda": entry}})})
    init(project, "--hook=none")
    found = doctor(project, 1)
    assert "other, which is in another worktree" in found["path", "problem"]
    assert "other-removed, which does not exist" in found["path", "problem"]
    assert "no-such-mcp" in found["server", "problem"]


def test_approvals_are_named_until_they_are_given(project, programs, home):
    init(
        project,
        "--hook=none",
        "--agent=claude",
        "--agent=codex",
        "--agent=gemini",
        "--server=agda-mcp",
    )
    found = doctor(project, 0)
    assert found["approval", "warning"].count("\n") == 6
    assert "`codex exec` does not wait for `agda` to start" in found["approval", "warning"]
    assert "does not say which checker" in found["checker", "unknown"]
    root = str(project.root)
    claude = {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["agda"]}
    codex = (
        f'[projects."{root}"]\ntrust_level = "trusted"\n'
        f'[hooks.state."{root}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "x"\n'
        f'[hooks.state."{root}/.codex/hooks.json:session_start:0:0"]\ntrusted_hash = "x"\n'
    )
    project.write(
        {
            home / ".claude.json": json.dumps({"projects": {root: claude}}),
            home / ".codex/config.toml": codex,
            home / ".gemini/trustedFolders.json": json.dumps({root: "TRUST_FOLDER"}),
        }
    )
    approve = 'required = true\ndefault_tools_approval_mode = "approve"\n'
    project.write({".codex/config.toml": project.read(".codex/config.toml") + approve})
    assert ("approval", "warning") not in doctor(project, 0)


def test_drift(repo):
    assert "not installed" in doctor(repo, 1)["install", "problem"]
    init(repo, "--hook=none", "--gate=true")
    repo.write({f".claude/skills/{SKILL}/SKILL.md": "Mine now"})
    assert SKILL in doctor(repo, 0)["drift", "warning"]
    (repo.root / "AGENTS.md").unlink()
    assert "would create AGENTS.md" in doctor(repo, 1)["drift", "problem"]
    repo.write({".codex/hooks.json": "{\n,"})
    assert "hooks.json:2" in doctor(repo, 1)["install", "problem"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("chmod -x .git/hooks/pre-commit", "not executable"),
        ("git config core.hooksPath elsewhere", "elsewhere/pre-commit, which is missing"),
        ("printf '#!/bin/sh\\ntouch ran\\n' >.git/hooks/pre-commit", "does not run the gate"),
        (
            "sed -i.old '1s/$/\\nexit 0/' .git/hooks/pre-commit",
            "exits 0 before it reaches the gate",
        ),
    ],
)
def test_the_hook_that_git_would_run(repo, damage, words):
    init(repo, "--gate=touch ran")
    repo.run("sh", "-c", damage, expect=0)
    assert words in doctor(repo, 1)["hook", "problem"]
    assert not (repo.root / "ran").exists()


def test_a_file_that_the_client_would_not_read_to_the_end(repo):
    repo.write({".claude/settings.json": '{\n  // Ours\n  "a": 1\n}\n'})
    init(repo, "--hook=none", "--gate=true", "--agent=claude", "--agent=codex")
    repo.write({"AGENTS.md": "grown\n" * 6000 + repo.read("AGENTS.md")})
    problems = doctor(repo, 1)["install", "problem"]
    assert "settings.json: is not strict JSON (line 2)" in problems
    assert "AGENTS.md: Codex reads only the first 32 KiB" in problems


def test_a_launcher_that_is_not_installed(repo):
    init(repo, "--hook=none", "--gate=true", "--launcher=no-such-launcher run")
    assert "`no-such-launcher` is not on PATH" in doctor(repo, 1)["gate", "problem"]


@pytest.mark.parametrize(
    ("profile", "status", "words"),
    [
        ("echo Welcome", None, ""),
        ("PATH=/nowhere", "warning", "`agentkit` is not found"),
        ("PATH={other}:$PATH", "warning", "`agda` is {other}/agda, not"),
        ("exit 1", "unknown", "gave no answer"),
    ],
)
def test_what_a_login_shell_finds(project, programs, monkeypatch, tmp_path, profile, status, words):
    other = tmp_path / "other"
    script(project, "../other/agda", "#!/bin/sh\n")
    script(project, "../shell", f'#!/bin/sh\n{profile.format(other=other)}\neval "$3"\n')
    monkeypatch.setenv("SHELL", str(tmp_path / "shell"))
    init(project, "--hook=none", "--agent=codex", "--server=agda-mcp")
    found = {key[1]: text for key, text in doctor(project, 0).items() if key[0] == "shell"}
    assert list(found) == ([status] if status else [])
    assert words.format(other=other) in found.get(status, "")
