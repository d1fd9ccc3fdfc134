"""Narya for tests: the real one if it is on PATH, and else a replay of what it once answered.

AGENTKIT_TEST_NARYA=record adds a test module's exchanges to its tape, and `replay` ignores PATH.
"""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.programs import ROOT
from tests.support.repository import Repository

MODE = os.environ.get("AGENTKIT_TEST_NARYA")
REAL = None if MODE == "replay" else shutil.which("narya")
_HERE = Path(__file__).parent

NAT = "def ℕ : Type ≔ data [ zero. | suc. (_ : ℕ) ]\n"


def narya_folder(folder, module):
    """Makes a folder to put first on PATH. `module` is a test module's `__name__`."""
    words = [REAL]
    if MODE == "record" or not REAL:
        tape = _HERE / "narya_tapes" / f"{module.removeprefix('tests.')}.jsonl"
        words = [sys.executable, "-IS", str(_HERE / "narya_tape.py"), str(tape), REAL or ""]
    return _holding_narya(folder, words)


def paths_library(root):
    """The example library, committed."""
    shutil.copytree(ROOT / "examples/paths", root, ignore=shutil.ignore_patterns("*.nyo"))
    return Repository.create(root)


def make_edit(edit):
    """As an agent would, from the `edit` of `narya_solve`."""
    file = Path(edit["file"])
    lines = file.read_bytes().decode().split("\n")
    start = sum(len(line) + 1 for line in lines[: edit["line"] - 1]) + edit["column"] - 1
    before, rest = "\n".join(lines)[:start], "\n".join(lines)[start:]
    assert rest.startswith(edit["replace"])
    file.write_bytes((before + edit["with"] + rest.removeprefix(edit["replace"])).encode())


@pytest.fixture
def narya(request, home, monkeypatch):
    """`narya` on PATH. What the test asks of it must not vary from run to run."""
    folder = narya_folder(home / "narya", request.module.__name__)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.fixture
def real_narya(home, monkeypatch):
    """For what no tape can hold: compiled files, memory and signals. It skips even in CI."""
    if not REAL:
        pytest.skip("this needs the real `narya`, which no registry has")
    monkeypatch.setenv("PATH", str(_holding_narya(home / "real", [REAL])), prepend=os.pathsep)


@pytest.fixture
def paths(narya, tmp_path):
    return paths_library(tmp_path / "paths")


def pytest_report_header():
    return f"narya: {REAL}" if REAL else "narya: replayed from tests/support/narya_tapes"


def _holding_narya(folder, words):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "narya").write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    (folder / "narya").chmod(0o755)
    return folder
