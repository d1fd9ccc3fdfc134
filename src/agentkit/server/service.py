"""What the server keeps between calls: the drivers, and the folder that it started in."""

import os
from pathlib import Path

from agentkit.drivers.base import Driver
from agentkit.drivers.registry import Drivers
from agentkit.drivers.types import Overrides
from agentkit.project.checkout import find_checkout
from agentkit.server.paths import RequestedPath


class Service:
    def __init__(self, folder: Path, overrides: Overrides | None = None) -> None:
        self.folder = folder.resolve()
        """Relative paths resolve against it."""
        checkout = find_checkout(self.folder)
        within = Path(os.path.relpath(self.folder, checkout.root))
        self.drivers = Drivers(checkout, (overrides or Overrides())._replace(folder=within))

    def source(self, file_path: str) -> tuple[Driver, Path]:
        """The file that a request names, with the driver for it."""
        requested = RequestedPath("filePath", file_path, self.folder)
        source, root = requested.locate_source(self.drivers.worktrees)
        return self.drivers.for_file(source, root), source

    def worktree(self, project_path: str) -> Path:
        requested = RequestedPath("projectPath", project_path, self.folder)
        return requested.locate(self.drivers.worktrees)[1]

    def close_idle(self) -> None:
        self.drivers.close_idle()

    def close(self) -> None:
        """Only once no call is running."""
        self.drivers.close()
