"""Reading text as people save it, and writing so that a crash leaves the old file or the new."""

import codecs
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentkit.errors import FileError

MAX_TEXT_BYTES = 2 * 1024 * 1024
BYTE_ORDER_MARK = "\ufeff"

_XDG_DEFAULTS = {"cache": ".cache", "data": ".local/share", "state": ".local/state"}
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The file's text with `\\n` line ends and no byte-order mark. Not for editing in place."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise FileError(path, None, "not a regular file", "Name a text file.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(
            path, None, f"cannot be read ({error.strerror})", "Check the path and its permissions."
        ) from error
    if len(data) > limit:
        raise FileError(
            path, None, f"larger than the limit of {limit:,} bytes", "Shorten or split the file."
        )
    return _decode(path, data).replace("\r\n", "\n").replace("\r", "\n")


def text_encoding(start: bytes) -> str:
    """The codec for a file that starts so. It keeps a byte-order mark, as `BYTE_ORDER_MARK`."""
    return _UTF16.get(start[:2], "utf-8")


def _decode(path: Path, data: bytes) -> str:
    try:
        text = data.decode(text_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError(path, line, "not valid UTF-8", "Save the file as UTF-8.") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(path, line, "holds a NUL byte", "Save the file as UTF-8 text.")
    return text.lstrip(BYTE_ORDER_MARK)


def nearest_folder(path: Path) -> Path:
    """The path itself if it is a folder, or else the nearest one above it that exists."""
    return next(filter(Path.is_dir, (path, *path.parents)))


def user_cache() -> Path:
    """agentkit's folder for what may be deleted at any time. It need not exist."""
    return user_folder("cache")


def user_folder(kind: str) -> Path:
    """agentkit's `cache`, `data` or `state` folder, where the XDG specification puts it."""
    base = Path(os.environ.get(f"XDG_{kind.upper()}_HOME", ""))
    return (base if base.is_absolute() else Path.home() / _XDG_DEFAULTS[kind]) / "agentkit"


def draft_beside(target: Path) -> Path:
    """A new name for what is to replace the target in one step."""
    return target.with_name(f".agentkit-{os.urandom(6).hex()}.tmp")


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace the file in one step. It keeps its mode unless given one; a link stays a link."""
    target = path.resolve()
    if mode is None:
        with suppress(FileNotFoundError):
            mode = stat.S_IMODE(target.stat().st_mode)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(target)
    try:
        with draft.open("xb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on a file, or on a folder, which needs no right to write.

    The kernel releases it when its holder dies, so none goes stale.
    """
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def try_lock(descriptor: int, shared: bool = False) -> bool:
    """Take the lock unless another holds it. It lasts until the descriptor is closed."""
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
