"""Which server each client gets."""

import json

import pytest

from agentkit.install.clients.base import Registration
from agentkit.install.servers import checker_of
from tests.support.installing import ALL_CLIENTS, init, load

RECORD = ["record", "--name", "agda", "--"]


def register(repo, **servers):
    repo.write({".mcp.json": json.dumps({"mcpServers": servers})})


@pytest.mark.parametrize(
    ("name", "command", "checker"),
    [
        ("agda", "./run", "agda"),
        ("prover", "nix run github:owner/repo#agda-mcp", "agda"),
        ("lean-lsp", "x", "lean"),
        ("tools", "uvx lean-lsp-mcp", "lean"),
        ("n", "python -m narya_mcp", "narya"),
        ("proofs", "uvx rocq-mcp", "rocq"),
        ("files", "server-filesystem /work/agda-algebras", None),
        ("clean", "clean-mcp", None),
        ("agda-docs", "mcp-server-fetch", None),
    ],
)
def test_only_a_checkers_server_is_recognised(name, command, checker):
    assert checker_of(Registration(name, tuple(command.split()), {})) == checker


def test_a_registered_server_is_wrapped_and_its_secrets_go_nowhere_else(project):
    agda = {"command": "/opt/agda-mcp", "args": ["--cwd", "${PWD}"], "env": {"KEY": "hush"}}
    register(project, agda=agda, github={"command": "gh-mcp"})
    init(project, *ALL_CLIENTS)
    assert load(project, ".mcp.json")["mcpServers"] == {
        "agda": {**agda, "command": "agentkit", "args": [*RECORD, "/opt/agda-mcp", *agda["args"]]},
        "github": {"command": "gh-mcp"},
    }
    assert load(project, ".codex/config.toml")["mcp_servers"]["agda"]["args"] == ["serve"]
    assert project.git("grep", "--untracked", "-lE", "hush|/opt/agda") == ".mcp.json"


def test_a_portable_server_serves_the_other_clients_too(repo):
    register(repo, lean={"command": "uvx", "args": ["lean-lsp-mcp"]})
    init(repo, *ALL_CLIENTS)
    wrapped = ["agentkit", "record", "--name", "lean", "--", "uvx", "lean-lsp-mcp"]
    assert load(repo, "opencode.json")["mcp"]["lean"]["command"] == wrapped
    assert "`lean` MCP server" in repo.read("AGENTS.md")


def test_but_not_from_a_file_that_teammates_lack(project):
    project.write({".gitignore": ".mcp.json\n"})
    register(project, mine={"command": "my-agda-mcp"})
    init(project, *ALL_CLIENTS)
    assert load(project, ".mcp.json")["mcpServers"]["mine"]["command"] == "agentkit"
    project.run("git", "grep", "--untracked", "-E", "my-agda|`mine`", expect=1)


def test_only_an_agda_project_gets_the_built_in_server(repo):
    init(repo, "--gate=true")
    assert not (repo.root / ".mcp.json").exists()


def test_server_replaces_the_built_in_one_and_is_remembered(project):
    init(project)
    init(project, "--server", "agda-mcp --title 'a b'")
    init(project)
    entry = load(project, ".mcp.json")["mcpServers"]["agda"]
    assert entry["args"] == [*RECORD, "agda-mcp", "--title", "a b"]
    init(project, "--server=")
    assert load(project, ".mcp.json")["mcpServers"]["agda"]["args"] == ["serve"]
    assert "not a command" in init(project, "--server=a 'b", expect=2).stderr


def test_a_server_that_cannot_be_wrapped_stays_and_is_named(project):
    register(project, agda={"type": "http", "url": "http://localhost/mcp"})
    before = project.read(".mcp.json")
    assert "`mcpServers.agda` is yours" in init(project).stdout
    assert project.read(".mcp.json") == before


def test_a_lean_project_is_told_that_it_has_no_server(repo):
    repo.write({"lakefile.toml": 'name = "tiny"\n'})
    assert "no lean MCP server is registered" in init(repo, "--hook=none").stdout
    assert "no lean MCP server" not in init(repo, "--server=lean-lsp-mcp").stdout
