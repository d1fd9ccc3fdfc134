"""What the server keeps between calls: a workspace for each worktree, a lane for each library."""

import threading
from pathlib import Path

from agentkit.drivers.agda.session import Lane
from agentkit.drivers.agda.workspace import Target, Workspace
from agentkit.process.task import Call
from agentkit.project.checkout import find_checkout
from agentkit.project.worktrees import Worktrees
from agentkit.server.paths import RequestedPath


class Service:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        """Where the server was started. Relative paths resolve against it."""
        self._worktrees = Worktrees(find_checkout(self.folder))
        self._workspaces: dict[Path, Workspace] = {}
        self._lanes: dict[Path, Lane] = {}
        self._lock = threading.Lock()

    def target(self, file_path: str, call: Call) -> Target:
        requested = RequestedPath("filePath", file_path, self.folder)
        source, root = requested.locate_source(self._worktrees)
        return self._workspace(root).target(source, call)

    def workspace(self, project_path: str) -> Workspace:
        requested = RequestedPath("projectPath", project_path, self.folder)
        return self._workspace(requested.locate(self._worktrees)[1])

    def lane(self, target: Target) -> Lane:
        with self._lock:
            return self._lanes.setdefault(target.library.root, Lane())

    def close_idle(self) -> None:
        with self._lock:
            for lane in self._lanes.values():
                lane.close_if_idle()
            for root in [root for root in self._workspaces if not root.is_dir()]:
                self._workspaces.pop(root).close()

    def close(self) -> None:
        """Only once no call is running."""
        for lane in self._lanes.values():
            lane.close()
        for workspace in self._workspaces.values():
            workspace.close()

    def _workspace(self, root: Path) -> Workspace:
        with self._lock:
            if root in self._workspaces and self._workspaces[root].stamps.changed():
                self._workspaces.pop(root).close()
            if root not in self._workspaces:
                self._workspaces[root] = Workspace(root, self._worktrees)
            return self._workspaces[root]
