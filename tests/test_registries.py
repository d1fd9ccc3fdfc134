"""Adding a checker or an agent client takes what docs/architecture.md says it takes."""

import ast
import re
import sys
from pathlib import Path

import pytest

import agentkit
from agentkit.checkers.registry import CHECKERS, has_driver
from agentkit.drivers.registry import DRIVERS
from agentkit.install.clients import CLIENTS
from agentkit.project.clients import AGENT_CLIENTS, OTHER_CLIENT, client_names

SOURCE = Path(agentkit.__file__).parent

CLIENT_WORDS = {client.name: {client.name, client.program} for client in AGENT_CLIENTS}
CHECKER_WORDS = {
    name: {name, *checker.programs, *checker.commands} for name, checker in CHECKERS.items()
}
MAY_LIST_CLIENTS = {
    "forwarding/table.py",
    "project/clients.py",
    "calls/formats/__init__.py",
    "cli/commands/runs/stats.py",  # Two examples in a help text.
    # Words of English prose, tuned on reports. A client that is missing there still works.
    "reports/claims/assertion.py",
}
MAY_LIST_CHECKERS = {
    "checkers/registry.py",
    "drivers/registry.py",
    "server/tools/registry.py",
    # Words of English prose, as above.
    "reports/claims/lexing.py",
    "reports/claims/subjects.py",
    # Folder names too common to identify a project.
    "reports/privacy.py",
}

TOY_CHECKER = """
import dataclasses
from agentkit.checkers.registry import CHECKERS
CHECKERS["toy"] = dataclasses.replace(
    CHECKERS["lean"], programs=("toyc",), suffixes=(".toy",), commands={"toymake": ("build",)},
    launchers={"toyenv": ("run",)}, setup_variables=("TOY_HOME",),
)

from agentkit.calls.shell import find_checker
from agentkit.install.clients import CLIENTS
from agentkit.install.clients.base import Registration
from agentkit.install.servers import checker_of
from agentkit.reports.claims.vocabulary import USUAL_GATES
from agentkit.runs.receipt import _COMMON_WORDS

for script in ("toyc A.toy", "toymake build", "toyenv run toyc A.toy", "make toy"):
    assert find_checker(script), script
assert not find_checker("toymake clean")
assert checker_of(Registration("prover", ("uvx", "toy-mcp"), {})) == "toy"
assert "TOY_HOME" in CLIENTS["codex"].server_entry(["toy-mcp"])["env_vars"]
assert "toymake build" in USUAL_GATES
assert "toyc" in _COMMON_WORDS
"""

TOY_CLIENT = """
import pathlib, sys
from agentkit.project import clients
toy = clients.AgentClient(
    "toy", "Toy", "toy", ".toy", instruction_files=("TOY.md",), session_variable="TOY_SESSION"
)
clients.AGENT_CLIENTS += (toy,)

from agentkit.install.clients import CLIENTS, Client
class Toy(Client):
    title = toy.title
    def servers_file(self, worktree):
        return ".toy/mcp.json"
CLIENTS[toy.name] = Toy()

from agentkit.cli.main import main
from agentkit.runs.identity import current_session
from agentkit.site.guidance import guidance_files
from agentkit.skills.finding import USUAL_FOLDERS

assert current_session({"TOY_SESSION": "one"}) == "one"
assert ".toy/skills" in USUAL_FOLDERS
assert "TOY.md" in [path.name for path in guidance_files(pathlib.Path.cwd())]
sys.argv = ["agentkit", "init", "--yes", "--agent", "toy"]
code = main()
assert "agentkit.drivers" not in sys.modules
sys.exit(code)
"""


def lists_in(code, words):
    """The lines on which a string, or a collection of strings, names several of these."""
    tree = ast.parse(code)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.Tuple | ast.List | ast.Set | ast.Dict):
            strings = [
                part.value
                for part in ast.walk(node)
                if isinstance(part, ast.Constant) and isinstance(part.value, str)
            ]
            said = set(re.findall("[a-z]+", " ".join(strings).lower()))
            if node not in docstrings and sum(bool(said & each) for each in words.values()) > 1:
                found.add(node.lineno)
    return sorted(found)


@pytest.mark.parametrize(
    ("words", "allowed"), [(CLIENT_WORDS, MAY_LIST_CLIENTS), (CHECKER_WORDS, MAY_LIST_CHECKERS)]
)
def test_no_other_module_keeps_a_list(words, allowed):
    found = [
        f"{name}:{line}"
        for path in SOURCE.rglob("*.py")
        if (name := path.relative_to(SOURCE).as_posix()) not in allowed
        for line in lists_in(path.read_text(), words)
    ]
    assert found == []


@pytest.mark.parametrize(
    "code", ['(".claude", ".codex")', '"claude|gemini"', '{"Codex": "claude"}']
)
def test_a_second_list_is_noticed(code):
    assert lists_in(f"names = {code}", CLIENT_WORDS) == [1]


def test_every_client_has_an_adapter_that_agrees_with_the_table():
    assert list(CLIENTS) == [*client_names(), OTHER_CLIENT]
    for client in AGENT_CLIENTS:
        adapter = CLIENTS[client.name]
        assert (adapter.title, adapter.skills_folder) == (client.title, client.skills_folder)


def test_the_checkers_know_which_of_them_have_drivers():
    assert set(filter(has_driver, CHECKERS)) == set(DRIVERS)
    assert all(CHECKERS[name].server_check for name in DRIVERS)


@pytest.mark.slow
def test_a_checker_in_the_registry_is_known_everywhere(repo):
    repo.run(sys.executable, "-c", TOY_CHECKER, expect=0)


@pytest.mark.slow
def test_a_client_in_the_table_can_be_installed_for(repo):
    repo.write({"TOY.md": "Be brief.\n", "toy.agda-lib": "include: .\n"})
    repo.write({"Makefile": "check:\n\ttrue\n"})
    repo.run(sys.executable, "-c", TOY_CLIENT, expect=0)
    assert "serve" in (repo.root / ".toy/mcp.json").read_text()
    assert "toy" in (repo.root / "agentkit.yaml").read_text()
