import pytest

from tests.support.installing import AGDA_PROJECT
from tests.support.repository import Repository


@pytest.fixture
def project(tmp_path):
    """What looks like an Agda library, with a gate that needs no Agda."""
    return Repository.create(tmp_path / "project", AGDA_PROJECT)
