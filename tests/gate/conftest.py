import os

import pytest

from tests.support.programs import require


@pytest.fixture
def agda():
    return require("agda")


@pytest.fixture
def lean(home, monkeypatch):
    # Last, since its folder also holds compilers and other tools.
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{require('lake').parent}")
