"""The folders in which this user has run `init`, so that `update` can find them."""

from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from agentkit.files import user_folder
from agentkit.install.pieces.base import digest_of
from agentkit.terminal import warn


def registered() -> list[Path]:
    return sorted(link.readlink() for link in _folder().glob("*") if link.is_symlink())


def register(root: Path) -> None:
    try:
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            _link(root).symlink_to(root)
    except OSError as error:
        warn(f"agentkit: `agentkit update` will not find this project: {error}")


def forget(root: Path) -> None:
    """The last one takes with it the folders that `register` may have made, if they are empty."""
    with suppress(OSError):
        _link(root).unlink()
    for folder in takewhile(lambda each: Path.home() in each.parents, _link(root).parents):
        with suppress(OSError):
            folder.rmdir()


def _folder() -> Path:
    return user_folder("state") / "installs"


def _link(root: Path) -> Path:
    """One link for each, so that no two commands write the same file."""
    return _folder() / digest_of(str(root))
