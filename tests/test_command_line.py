"""What holds for every command: help, exit codes, and failing without a traceback."""

import json
import os
import pkgutil
import re
import subprocess
import sys

import pytest

from agentkit import __version__
from agentkit.cli import app, commands, main
from agentkit.cli.command_list import BY_PURPOSE
from agentkit.terminal import printable
from scripts.write_references import all_commands
from tests.support.programs import require


@pytest.mark.parametrize("path", all_commands(), ids=" ".join)
def test_every_help_has_an_example(path, capsys, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    assert main.run([*path, "--help"]) == 0
    assert "Example:" in capsys.readouterr().out


@pytest.mark.parametrize("columns", ["50", "80"])
def test_a_list_of_commands_has_each_whole_summary(columns, capsys, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("COLUMNS", columns)
    every = all_commands()
    for path, group in every.items():
        if not hasattr(group, "commands"):
            continue
        assert main.run([*path, "--help"]) == 0
        shown = " ".join(capsys.readouterr().out.split())
        for name in group.commands:
            summary = " ".join(every[(*path, name)].help.split()).split(". ")[0]
            assert f" {name} {summary}" in shown


def test_help_lists_every_command_under_its_purpose(capsys, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    assert main.run(["--help"]) == 0
    sections = dict(re.findall(r"(?m)^(\S.*):\n((?:  .*\n)+)", capsys.readouterr().out))
    del sections["Options"]
    listed = {title: tuple(re.findall(r"(?m)^  (\S+)", rows)) for title, rows in sections.items()}
    assert listed == BY_PURPOSE
    assert sorted(app.COMMANDS) == [each.name for each in pkgutil.iter_modules(commands.__path__)]


def test_version(repo):
    assert repo.agentkit("--version").stdout == f"agentkit {__version__}\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["gat"], 2, "gate"),
        (["report", "check", "--no-such-flag"], 2, "--no-such-flag"),
        (["gate", "--no-such-flag"], 125, "--no-such-flag"),
        (["runs", "wait", "nothing"], 125, "there is no run `nothing`"),
        (["runs", "show", "\x1b[2Jnothing\x07"], 2, "there is no run `nothing\ufffd`"),
    ],
)
def test_bad_usage_gives_a_cause_and_a_remedy(repo, arguments, code, cause):
    result = repo.agentkit(*arguments, expect=code)
    first, remedy = result.stderr.splitlines()
    assert cause in first
    assert remedy.strip()
    assert result.stdout == ""


def test_with_json_a_failure_is_one_json_value_too(repo):
    repo.write({"agentkit.yaml": "reports:\n  foldr: x\n"})
    error = repo.agentkit("report", "check", "--json", expect=2).json["error"]
    assert error["cause"].endswith("agentkit.yaml:2: unknown setting `foldr`")
    assert error["remedy"] == "Did you mean `folder`?"


@pytest.mark.parametrize(("command", "code"), [("verify", 3), ("gate", 125)])
def test_a_bug_has_its_own_exit_code(command, code, monkeypatch, capsys):
    monkeypatch.setattr(app, "run_app", lambda arguments: 1 / 0)
    assert main.run([command, "--json"]) == code
    output = capsys.readouterr()
    assert "a bug in agentkit: ZeroDivisionError" in json.loads(output.out)["error"]["cause"]
    assert "Traceback" not in output.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="its paths are UTF-8 in any locale")
def test_a_locale_that_cannot_spell_the_gate_is_named(repo, monkeypatch):
    repo.write({"agentkit.yaml": "gate:\n  commands:\n    check: echo ℕ\n"})
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    assert "Use a UTF-8 locale" in repo.agentkit("gate", expect=125).stderr
    monkeypatch.setenv("PYTHONUTF8", "1")
    repo.agentkit("gate")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "code"), [(["runs", "list", "--json"], 0), (["gate"], 42)], ids=["list", "gate"]
)
def test_a_closed_pipe_changes_no_exit_code(repo, arguments, code):
    repo.write({"agentkit.yaml": "gate:\n  commands:\n    check: exit 42\n"})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["agentkit", *arguments], cwd=repo.root, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.parametrize(
    "arguments", [["hook", "commit"], ["hook", "stop"], ["record", "--", "true"]], ids=" ".join
)
def test_what_starts_often_loads_nothing_heavy(repo, arguments):
    result = repo.run(sys.executable, "-X", "importtime", "-m", "agentkit", *arguments, stdin="{}")
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "agentkit.cli.main" in loaded
    assert not loaded & {"git", "jinja2", "markdown_it", "mcp", "pydantic", "rich", "typer"}


def test_help_and_completion_load_no_library_that_takes_a_second(repo):
    result = repo.run(sys.executable, "-X", "importtime", "-m", "agentkit", "--help", expect=0)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "agentkit.cli.app" in loaded
    assert not loaded & {"distributed", "mcp", "mkdocs", "numpy"}


def test_text_cannot_control_a_terminal():
    hostile = "\x1b]0;title\x07\x1b[31mred\x1b[0m\r\x08\x9b \ud83d ∀\tx\n"
    assert printable(hostile) == "red\ufffd\ufffd\ufffd \ufffd ∀\tx\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "offered"), [("rep", "report"), ("runs st", "stats"), ("gate --sta", "--staged")]
)
def test_the_shell_completes_commands_and_flags(repo, typed, offered):
    script = (
        'eval "$(agentkit --show-completion)"; '
        f"COMP_WORDS=(agentkit {typed}); COMP_CWORD={len(typed.split())}; "
        '_agentkit_completion agentkit; echo "${COMPREPLY[@]}"'
    )
    assert repo.run(require("bash"), "-c", script, expect=0).stdout.split() == [offered]
