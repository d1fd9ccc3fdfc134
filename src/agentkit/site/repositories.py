"""The repositories that the record's files lie in, and where their files can be read."""

import re
from pathlib import Path
from urllib.parse import quote

from agentkit.project.git import ask_git
from agentkit.project.project import Project

_GITHUB = re.compile(r"(?:^|[/@])github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")


class Repositories:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._roots: dict[Path, Path] = {}
        self._urls: dict[Path, str | None] = {}

    def root_of(self, folder: Path) -> Path:
        """The top of the repository that holds the folder; the folder itself where none does."""
        if folder not in self._roots:
            homes = (self._project.root, self._project.home)
            above = (folder, *folder.parents)
            tops = (path for path in above if path in homes or (path / ".git").exists())
            self._roots[folder] = next(tops, folder)
        return self._roots[folder]

    def name_of(self, path: Path) -> str:
        """The path within its repository, which is the same on every machine."""
        return path.relative_to(self.root_of(path.parent)).as_posix()

    def url_of(self, path: Path) -> str | None:
        root = self.root_of(path.parent)
        if root not in self._urls:
            self._urls[root] = self._url_of_root(root)
        base = self._urls[root]
        return base and f"{base}/{quote(self.name_of(path), errors='surrogateescape')}"

    def _url_of_root(self, root: Path) -> str | None:
        settings = self._project.settings
        if settings.reports.visibility == "private":
            return None
        if settings.site.source_url and root == self._project.root:
            return settings.site.source_url.rstrip("/")
        origin = _GITHUB.search(ask_git(root, "config", "remote.origin.url") or "")
        return f"https://github.com/{origin[1]}/blob/HEAD" if origin else None
