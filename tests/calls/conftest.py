import pytest

from tests.support.calls import Evidence


@pytest.fixture
def evidence(repo):
    return Evidence(repo.root)
