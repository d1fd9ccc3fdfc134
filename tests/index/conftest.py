import pytest

from agentkit.drivers.agda.reader import AgdaReader
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import open_project
from tests.support.repository import Repository


@pytest.fixture(autouse=True)
def cache(home, tmp_path_factory, monkeypatch):
    """One for the session, so that each Agda's builtins are indexed once."""
    folder = tmp_path_factory.getbasetemp() / "index-cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder


@pytest.fixture
def make_library(tmp_path):
    def make(modules, name="toy", fields=""):
        files = {f"src/{file}": text for file, text in modules.items()}
        files[f"{name}.agda-lib"] = f"name: {name}\ninclude: src\n{fields}"
        return Repository.create(tmp_path / name, files)

    return make


@pytest.fixture
def refresh():
    return lambda repo, **options: Indexer(open_project(repo.root)).refresh(Task(), **options)


@pytest.fixture
def asked(monkeypatch):
    """The modules, builtins apart, that Agda has been asked for since the list was cleared."""
    modules, read = [], AgdaReader.read

    def noting(self, wanted, *rest):
        modules.extend(sorted(each for each in wanted if not each.startswith("Agda.")))
        return read(self, wanted, *rest)

    monkeypatch.setattr(AgdaReader, "read", noting)
    return modules
