"""The repositories that the record's files lie in, and where their files can be read."""

import re
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from agentkit.project.git import ask_git
from agentkit.project.project import Project

_HOST = re.compile(r"(?!file:)(?:[a-z+]+://[^/]+/|[^/]+:(?!/))")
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

    def project_url(self, name: str) -> str | None:
        """The page of the project `owner/name` on its host. None where that is a guess."""
        settings = self._project.settings
        if url := settings.site.projects.get(name):
            return url.rstrip("/")
        is_elsewhere = _HOST.match(self._origin) and not _GITHUB.search(self._origin)
        if is_elsewhere or settings.reports.visibility == "private":
            return None
        return f"https://github.com/{name}" if re.fullmatch(r"[\w-]+/[\w.-]+", name) else None

    @property
    def own_url(self) -> str | None:
        """The repository that the site is built from."""
        name = self._project.checkout.name()
        return self.project_url(name) or self._url_of_root(self._project.root)

    @cached_property
    def _origin(self) -> str:
        return ask_git(self._project.root, "config", "remote.origin.url") or ""

    def _url_of_root(self, root: Path) -> str | None:
        settings = self._project.settings
        if settings.reports.visibility == "private":
            return None
        if settings.site.source_url and root == self._project.root:
            return settings.site.source_url.rstrip("/")
        origin = _GITHUB.search(ask_git(root, "config", "remote.origin.url") or "")
        return f"https://github.com/{origin[1]}/blob/HEAD" if origin else None
