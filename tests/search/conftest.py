import shutil
from pathlib import Path

import pytest

from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import open_project
from agentkit.search.catalogues import Catalogues
from agentkit.search.query import Query, search
from tests.support.repository import Repository

LIBRARY = Path(__file__).parent / "library"


def catalogue_of(repository):
    project = open_project(repository.root)
    return Catalogues(project).of(Indexer(project).refresh(Task()), Task())


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """The folder of the library that the tests share, and of the cache of its builtins."""
    return tmp_path_factory.mktemp("search")


@pytest.fixture
def arith(shared, agda_2_8, monkeypatch):
    """Indexed once for all tests, so none may change it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
    root = shared / "arith"
    return Repository(root) if root.exists() else Repository.create(shutil.copytree(LIBRARY, root))


@pytest.fixture
def own_arith(arith, tmp_path):
    """A copy that a test may change."""
    return Repository.create(shutil.copytree(LIBRARY, tmp_path / "arith"))


@pytest.fixture
def catalogue(arith):
    return catalogue_of(arith)


@pytest.fixture
def found(catalogue, arith):
    """The short names of the library's own hits, the best first."""

    def names(within=None, **query):
        file = within and arith.root / within
        results = search(catalogue, Query(limit=1000, **query), Task(), file).results
        return [each.name.rpartition(".")[2] for each in results if each.file.startswith("src/")]

    return names
