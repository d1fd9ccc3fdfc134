"""A source that is a git repository: `URL`, or `URL#REF`."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from agentkit.errors import AgentkitError
from agentkit.files import user_cache
from agentkit.install.pieces.base import digest_of
from agentkit.project.git import GitError, ask_git, git

# With a scheme; as `host:path`; or the path of a bare repository.
_URL = re.compile(r"[a-z][a-z+]*://.+|\w[^/:]*:.+|/.+\.git/?")
# The same bytes on every machine, and none of the user's hooks.
_PLAIN = ("--config=core.autocrlf=false", "--config=core.hooksPath=/dev/null")


class Remote(NamedTuple):
    url: str
    ref: str
    """A branch, tag or commit. Empty for the default branch."""

    @classmethod
    def parse(cls, source: str) -> Self | None:
        """None for a folder."""
        url, _, ref = source.partition("#")
        return cls(url, ref) if _URL.fullmatch(url) else None

    def files(self, commit: str | None) -> Path:
        """A cached folder, named for its commit: `commit`, or else the newest of the ref."""
        cache = user_cache() / "sources" / digest_of(self.url)
        if commit and (cache / commit).is_dir():
            return cache / commit
        cache.mkdir(parents=True, exist_ok=True)
        with self.clone(commit, cache) as clone:
            _refuse_links_out(clone, self.url)
            folder = cache / git(clone, "rev-parse", "HEAD")
            try:
                clone.rename(folder)
            except OSError:
                if not folder.is_dir():
                    raise
        return folder

    @contextmanager
    def clone(self, commit: str | None, parent: Path | None = None) -> Iterator[Path]:
        """A temporary clone, at `commit` or else at the ref."""
        with tempfile.TemporaryDirectory(prefix="agentkit-", dir=parent) as scratch:
            clone = Path(scratch, "clone")
            try:
                options = ("--quiet", "--no-checkout", "--origin=origin", *_PLAIN)
                git(clone.parent, "clone", *options, "--", self.url, clone.name)
            except GitError as error:
                raise AgentkitError(
                    f"{self.url} cannot be fetched: {error.cause.partition('fatal: ')[2] or error}",
                    "Check the URL, and that `git clone` can read it.",
                ) from error
            git(clone, "checkout", "--quiet", "--detach", self._find(clone, commit))
            yield clone

    def _find(self, clone: Path, commit: str | None) -> str:
        wanted = commit or self.ref or "HEAD"
        for name in (f"refs/remotes/origin/{wanted}", wanted):
            asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
            if found := ask_git(clone, *asked):
                return found
        raise AgentkitError(
            f"{self.url} has no `{wanted}`",
            "Name a branch, tag or commit that it has: agentkit init --from URL#REF",
        )


def _refuse_links_out(clone: Path, url: str) -> None:
    """Skills are copied through links, and this machine's files must not come with them."""
    for path in clone.rglob("*"):
        if path.is_symlink() and not path.resolve().is_relative_to(clone.resolve()):
            raise AgentkitError(
                f"`{path.relative_to(clone)}` in {url} is a link that leaves that repository",
                "Commit the file itself there.",
            )
