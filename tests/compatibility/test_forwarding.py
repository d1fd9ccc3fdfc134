"""How an old import reaches its new place. Each case has a new interpreter, as a user's has."""

import subprocess
import sys
from textwrap import dedent

import pytest


def python(script, *options):
    command = [sys.executable, *options, "-c", dedent(script)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("statement", "old", "new"),
    [
        ("import agentkit.gate.trees", "gate.trees", "project.trees"),
        ("from agentkit.gate import trees", "gate.trees", "project.trees"),
        ("from agentkit.gate.trees import Tree", "gate.trees", "project.trees"),
        ("from agentkit.gate.trees import *; Tree", "gate.trees", "project.trees"),
        ("import agentkit.install.skills.problems", "install.skills", "skills"),
        ("from agentkit.install import skills", "install.skills", "skills"),
        (
            "from agentkit.gate.control import Cancelled",
            "gate.control.Cancelled",
            "process.errors.Cancelled",
        ),
        (
            "from agentkit.gate.audit import audited",
            "gate.audit.audited",
            "gate.audit.receipt.audited",
        ),
    ],
)
def test_an_old_import_works_and_warns_on_its_own_line(statement, old, new):
    done = python(statement)
    assert done.returncode == 0, done.stderr
    assert f"<string>:1: DeprecationWarning: agentkit.{old} is now agentkit.{new}\n" in done.stderr


def test_patching_through_an_old_path_reaches_the_real_module():
    done = python("""
        from unittest import mock
        from agentkit.project import trees

        real = trees.index_tree
        with mock.patch("agentkit.gate.trees.index_tree", "patched"):
            assert trees.index_tree == "patched"
        assert trees.index_tree is real
    """)
    assert done.returncode == 0, done.stderr


def test_an_old_package_leaves_the_new_one_alone():
    done = python("""
        import agentkit.install.skills.problems, agentkit.skills.problems

        assert agentkit.skills.problems.__name__ == "agentkit.skills.problems"
        assert agentkit.install.skills.problems.RULES is agentkit.skills.problems.RULES
    """)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("import agentkit.gate.nothing", "ModuleNotFoundError"),
        ("from agentkit.gate.trees import nothing", "ImportError"),
        ("from agentkit.gate.audit import nothing", "ImportError"),
        ("import agentkit.errors; agentkit.errors.nothing", "AttributeError"),
    ],
)
def test_a_name_that_never_existed_still_fails(statement, error):
    last_line = python(statement).stderr.splitlines()[-1]
    assert last_line.startswith(error) and "nothing" in last_line


@pytest.mark.slow
def test_todays_code_never_loads_the_table():
    done = python("""
        import importlib, pkgutil, sys
        import agentkit

        for module in pkgutil.walk_packages(agentkit.__path__, "agentkit."):
            if not module.name.startswith(("agentkit.forwarding.", "agentkit.__main__")):
                importlib.import_module(module.name)
                assert "agentkit.forwarding.table" not in sys.modules, module.name
    """)
    assert done.returncode == 0, done.stderr
