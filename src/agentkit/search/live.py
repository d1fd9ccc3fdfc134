"""A worktree's index and catalogue for a process that stays, built in the background."""

from pathlib import Path

from agentkit.drivers.registry import Drivers
from agentkit.index.index import Index
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import Project
from agentkit.search.catalogue import Catalogue
from agentkit.search.catalogues import Catalogues

# A call waits this long for a build, so that a small one gives a complete answer at once.
_FIRST_WAIT_SECONDS = 5.0
_LATER_WAIT_SECONDS = 0.5


class LiveLibrary:
    def __init__(self, project: Project, drivers: Drivers, checker: str | None = None) -> None:
        self._indexer = Indexer(project, drivers, checker=checker)
        self._catalogues = Catalogues(project)
        self._seconds = _FIRST_WAIT_SECONDS

    def index(self, task: Task, file: Path | None = None) -> Index:
        """What there is. Its `missing` names the modules that are not done yet."""
        index = self._indexer.current(task, wait=self._seconds, file=file)
        self._seconds = _LATER_WAIT_SECONDS if index.pending else _FIRST_WAIT_SECONDS
        return index

    def whole_index(self, task: Task) -> Index:
        """However long that takes."""
        return self._indexer.refresh(task)

    def whole_catalogue(self, index: Index, task: Task) -> Catalogue:
        return self._catalogues.of(index, task)

    def catalogue(self, task: Task, file: Path | None = None) -> Catalogue:
        """`file` is the one that will be asked about."""
        seconds = self._seconds
        catalogue = self._catalogues.current(index := self.index(task, file), task, seconds)
        if catalogue.missing != index.missing:
            self._seconds = _LATER_WAIT_SECONDS
        return catalogue

    def close(self) -> None:
        self._indexer.close()
        self._catalogues.close()
