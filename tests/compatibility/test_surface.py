"""All that the release offered is still offered: Python names, commands, flags and MCP tools."""

import ast
import json
import os
import pkgutil
import subprocess
from functools import cache

import pytest

from agentkit.forwarding.table import MODULES, NAMES
from tests.compatibility import surface
from tests.compatibility.installation import Installation
from tests.compatibility.removed import REMOVED
from tests.support.programs import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:agentkit.* is now:DeprecationWarning"),
]

TABLE = "src/agentkit/forwarding/table.py"
# The modules that the release's docs/architecture.md names, by their paths of that time.
DOCUMENTED = {
    "calls.collecting",
    "calls.formats",
    "checkers.checker",
    "checkers.registry",
    "cli.app",
    "cli.main",
    "demo.walkthrough",
    "errors",
    "files",
    "gate.judging",
    "hooks.commit",
    "hooks.stop",
    "install.clients",
    "install.planning",
    "project.project",
    "project.settings.agents",
    "rendering",
    "reports.checking",
    "runs.store",
    "server.app",
    "site.building",
    "terminal",
}


@cache
def public_names(checkout):
    """What each module defines or lists in `__all__`, read from its source."""
    package = checkout / "src/agentkit"
    found = {}
    for path in package.rglob("*.py"):
        module = ".".join(path.relative_to(package).with_suffix("").parts)
        if not module.startswith("__"):
            names = [name for node in ast.parse(path.read_bytes()).body for name in defined(node)]
            found[module.removesuffix(".__init__")] = [name for name in names if name[0] != "_"]
    return found


def defined(node):
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Assign(targets=[ast.Name(id="__all__")]):
            return ast.literal_eval(node.value)
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
            return [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
    return []


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


@pytest.fixture(scope="module")
def released(release, tmp_path_factory):
    """The release's description of itself."""
    folder = tmp_path_factory.mktemp("surface")
    python = Installation(folder / "venv", release).python
    names = [
        f"agentkit.{each}:{name}" for each in DOCUMENTED for name in public_names(release)[each]
    ]
    subprocess.run(["git", "init", "--quiet", folder], check=True, env=isolated(folder))
    printed = subprocess.check_output(
        [python, "-P", surface.__file__, *names], cwd=folder, env=isolated(folder)
    )
    description = json.loads(printed)
    assert description["origin"].startswith(str(release))
    return description


def isolated(folder):
    """A fixture of this scope starts before the one that empties HOME."""
    return {"HOME": str(folder), "PATH": os.environ["PATH"]}


def fail_on(problems, advice):
    if problems:
        pytest.fail("\n".join([advice, *sorted(problems)]), pytrace=False)


def test_every_released_module_imports(release):
    fail_on(
        [
            f'    "{module}": "NEW.MODULE",'
            for module in public_names(release)
            if not exists(f"agentkit.{module}:")
        ],
        f"These modules no longer import. Add each line to MODULES, in {TABLE}:",
    )


def test_every_released_name_resolves(release):
    def line(module, name):
        homes = [home for home, names in public_names(ROOT).items() if name in names]
        new = f"{homes[0]}.{name}" if len(homes) == 1 else "NEW.MODULE.NAME"
        return f'    "{module}.{name}": "{new}",'

    fail_on(
        [
            line(module, name)
            for module, names in public_names(release).items()
            for name in names
            if f"{module}.{name}" not in REMOVED and not exists(f"agentkit.{module}:{name}")
        ],
        "These names no longer resolve. If one is an undocumented helper that nothing replaces, "
        "add it to tests/compatibility/removed.py.\n"
        f"Otherwise add its line to NAMES, in {TABLE}:",
    )


def test_the_table_leads_straight_to_todays_names():
    today = public_names(ROOT)
    names = {f"{module}.{name}" for module in today for name in today[module]}
    stale = [f'    "{old}": "{new}",' for old, new in MODULES.items() if new not in today]
    stale += [f'    "{old}": "{new}",' for old, new in NAMES.items() if new not in names]
    fail_on(stale, f"The right side of these lines has moved again. Correct it in {TABLE}:")


def test_only_what_is_gone_is_listed_as_removed():
    fail_on(
        [name for name in REMOVED if exists(f"agentkit.{name}")],
        "These still resolve. Take them out of tests/compatibility/removed.py:",
    )


def test_documented_names_keep_their_signatures_and_types(released):
    assert "agentkit.runs.receipt:Receipt" in released["python"], "types are not being followed"
    problems = []
    for name, members in released["python"].items():
        if not exists(name):
            problems.append(f"{name} is gone")
            continue
        today = surface.describe(pkgutil.resolve_name(name))
        for member, old in members.items():
            changes = member_changes(old, today[member]) if member in today else ["is gone"]
            problems += [f"{name}.{member}".rstrip(".") + f" {change}" for change in changes]
    fail_on(
        problems,
        "These are public, or a public function takes or returns them. Restore each (a renamed "
        "method can keep its old name as an alias), and give any new parameter a default:",
    )


def member_changes(old, new):
    for slot, types in old["types"].items():
        today = [pkgutil.resolve_name(each) for each in new["types"].get(slot, ())]
        for name in filter(exists, types):
            was = pkgutil.resolve_name(name)
            if not any(was in now.__mro__ or now in was.__mro__ for now in today):
                yield f"no longer has {name} in the type of `{slot}`"
    if old["parameters"] is not None:
        yield from parameter_changes(old["parameters"], new["parameters"] or [])


def parameter_changes(old, new):
    today = {each["name"]: (position, each) for position, each in enumerate(new)}
    for position, was in enumerate(old):
        new_position, now = today.pop(was["name"], (None, None))
        if now is None:
            yield f"lost the parameter `{was['name']}`"
        elif was["kind"] != "KEYWORD_ONLY" and (position, was["kind"]) != (
            new_position,
            now["kind"],
        ):
            yield f"moved the parameter `{was['name']}`"
        elif was["default"] not in ("required", now["default"]):
            yield f"changed the default of `{was['name']}`"
    for name, (_, now) in today.items():
        if now["default"] == "required":
            yield f"requires the new parameter `{name}`"


def test_commands_and_flags(released):
    today = surface.commands()
    assert "--staged" in released["commands"]["agentkit gate"]
    for command, parameters in released["commands"].items():
        assert command in today
        for name, was in parameters.items():
            now = today[command].get(name)
            assert now, f"`{command}` lost {name}"
            assert now["flag"] == was["flag"] and now["many"] >= was["many"], (command, name)
            assert not now["choices"] or set() < set(was["choices"]) <= set(now["choices"]), name
        for name, now in today[command].items():
            was_required = name in parameters and parameters[name]["required"]
            assert was_required or not now["required"], f"`{command}` now requires {name}"


def test_tools_and_their_arguments(released, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    today = surface.tools()
    assert len(released["tools"]) == 10
    for tool, was in released["tools"].items():
        assert set(today[tool].get("required", ())) <= set(was.get("required", ())), tool
        for name, schema in was["properties"].items():
            assert_accepts(today[tool]["properties"].get(name), schema, f"{tool}.{name}")


def assert_accepts(now, was, name):
    assert now is not None, f"{name} is gone"
    assert set(was.get("enum", ())) <= set(now.get("enum", was.get("enum", ()))), name
    for key in (now.keys() | was.keys()) - {"description", "enum"}:
        assert now.get(key) == was.get(key), f"{name} changed its {key}"
