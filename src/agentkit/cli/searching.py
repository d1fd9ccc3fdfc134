"""The catalogue for a command, with progress on stderr if it takes a while to make."""

from typing import TYPE_CHECKING

from agentkit.cli.indexing import shown_task
from agentkit.index.indexer import Indexer
from agentkit.project.project import Project
from agentkit.search.catalogue import Catalogue
from agentkit.search.catalogues import Catalogues

if TYPE_CHECKING:
    from agentkit.drivers.registry import Drivers


def refreshed_catalogue(project: Project, drivers: "Drivers | None" = None) -> Catalogue:
    with shown_task() as task:
        return Catalogues(project).of(Indexer(project, drivers).refresh(task), task)
