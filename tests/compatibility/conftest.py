import subprocess

import pytest

from tests.support.programs import ROOT, missing

RELEASE = "746e9f6"


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The files of the first release, from git history."""
    command = ["git", "-c", "safe.directory=*", "-C", ROOT, "archive", RELEASE]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        missing(f"git history lacks the release, {RELEASE} (try `git fetch --unshallow`)")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder
