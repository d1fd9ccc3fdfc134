"""What the server keeps between calls: the drivers, the indexes, and its own folder."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from agentkit.drivers.base import Driver
from agentkit.drivers.registry import Drivers
from agentkit.drivers.types import Overrides
from agentkit.project.checkout import find_checkout
from agentkit.project.project import open_project
from agentkit.server.paths import RequestedPath

if TYPE_CHECKING:
    from agentkit.search.live import LiveLibrary


class Service:
    def __init__(self, folder: Path, overrides: Overrides | None = None) -> None:
        self.folder = folder.resolve()
        """Relative paths resolve against it."""
        checkout = find_checkout(self.folder)
        within = Path(os.path.relpath(self.folder, checkout.root))
        self.drivers = Drivers(checkout, (overrides or Overrides())._replace(folder=within))
        self._libraries: dict[tuple[Path, str | None], LiveLibrary] = {}
        self._lock = threading.Lock()

    def source(self, file_path: str) -> tuple[Driver, Path]:
        """The file that a request names, with the driver for it."""
        requested = RequestedPath("filePath", file_path, self.folder)
        source, root = requested.locate_source(self.drivers.worktrees)
        return self.drivers.for_file(source, root), source

    def worktree(self, project_path: str) -> Path:
        requested = RequestedPath("projectPath", project_path, self.folder)
        return requested.locate(self.drivers.worktrees)[1]

    def library(self, project_path: str, checker: str | None = None) -> "LiveLibrary":
        """That of the worktree which holds the path. By default, of the project's main checker."""
        # Searching needs numpy, and a server should start quickly.
        from agentkit.search.live import LiveLibrary

        root = self.worktree(project_path)
        with self._lock:
            if (key := (root, checker)) not in self._libraries:
                self._libraries[key] = LiveLibrary(open_project(root), self.drivers, checker)
            return self._libraries[key]

    def close_idle(self) -> None:
        with self._lock:
            gone = [self._libraries.pop(key) for key in [*self._libraries] if not key[0].is_dir()]
        for library in gone:
            library.close()
        self.drivers.close_idle()

    def close(self) -> None:
        """Only once no call is running."""
        for library in self._libraries.values():
            library.close()
        self.drivers.close()
