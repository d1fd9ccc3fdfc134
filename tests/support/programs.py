"""The real programs that tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLCHAINS = Path(os.environ.get("AGENTKIT_TEST_TOOLCHAINS", ROOT / ".toolchains"))
SAMPLES = os.environ.get("AGENTKIT_TEST_SAMPLES")
IN_CI = os.environ.get("CI") == "true"


def missing(reason):
    """Skip on a user's machine. Fail in CI, where a skip would hide a test that never runs."""
    if IN_CI:
        pytest.fail(f"{reason}, and CI must have it")
    pytest.skip(reason)


def require(program):
    """The program's path: from PATH, or else from the conda-forge toolchain."""
    found = shutil.which(program) or shutil.which(program, path=TOOLCHAINS / "conda-forge/bin")
    return Path(found or missing(f"`{program}` is not installed"))


def require_agda(version):
    path = TOOLCHAINS / f"agda-{version}/bin/agda"
    return path if path.exists() else missing(f"Agda {version} needs scripts/install-toolchains")


def require_agda_2_8():
    return require_agda("2.8")


def require_new_git():
    path = TOOLCHAINS / "git-2.56/bin/git"
    return path if path.exists() else missing("git 2.56 needs scripts/install-toolchains")


def samples():
    """An outside folder of real clients' transcripts and report sentences. Optional, even in CI."""
    return Path(SAMPLES) if SAMPLES else pytest.skip("AGENTKIT_TEST_SAMPLES is not set")
