"""An output folder. Its manifest lists the files that agentkit made, and no other is touched."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from agentkit.errors import AgentkitError, FileError, refuse_newer
from agentkit.files import locked, read_text, write_atomically

MANIFEST = ".agentkit-site"
MANIFEST_VERSION = 1
MAX_MANIFEST_BYTES = 64 * 1024 * 1024

_DRAFT = ".agentkit-draft.tmp"
_ANOTHER_FOLDER = "Name a new or empty folder."


def manifest_of(names: Iterable[str]) -> bytes:
    return json.dumps({"version": MANIFEST_VERSION, "files": sorted(names)}, indent=1).encode()


def parse_manifest(text: str, place: str | Path) -> set[str]:
    try:
        fields = json.loads(text)
        version, names = int(fields["version"]), set(map(str, fields["files"]))
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
        remedy = "Restore it, or delete the site that it describes and build again."
        raise FileError(place, None, "not a list of a site's files", remedy) from error
    refuse_newer(place, version, MANIFEST_VERSION)
    return names


def owned_files(folder: Path) -> set[str]:
    """What an earlier build made there. Raises if the folder is someone else's."""
    if (manifest := folder / MANIFEST).exists():
        return parse_manifest(read_text(manifest, MAX_MANIFEST_BYTES), manifest)
    if folder.exists() and not folder.is_dir():
        raise AgentkitError(f"{folder} is not a folder", _ANOTHER_FOLDER)
    # A build that was killed as it began leaves a draft and nothing else.
    if any(not path.match(".agentkit-*.tmp") for path in folder.glob("*")):
        raise AgentkitError(f"{folder} holds files that agentkit did not make", _ANOTHER_FOLDER)
    return set()


def fill_folder(folder: Path, files: Mapping[str, bytes | Path]) -> None:
    """Make agentkit's files in the folder exactly these. A path's file is moved there."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        present = set(files_under(folder))
        owned = owned_files(folder) & present
        _refuse_clashes(folder, files.keys() - owned)
        # Listed before they are written, so that the next build finishes one that was killed.
        write_atomically(folder / MANIFEST, manifest_of(owned | files.keys()))
        for name in sorted(files, key=lambda name: name == "index.html"):
            _put(folder, name, files[name])
        for name in owned - files.keys():
            (folder / name).unlink()
            with suppress(OSError):
                os.removedirs((folder / name).parent)
        write_atomically(folder / MANIFEST, manifest_of(files))


def files_under(folder: Path) -> Iterator[str]:
    """Relative names. Links to folders are not followed, so no name leads outside."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        prefix = f"{parent}/".removeprefix(f"{folder}/")
        yield from (prefix + name for name in names)


def _refuse_clashes(folder: Path, new: set[str]) -> None:
    parents = {parent for name in {Path(name).parent for name in new} for parent in _chain(name)}
    linked = [name for name in parents if (folder / name).is_symlink()]
    taken = [name for name in new if os.path.lexists(f"{folder}/{name}")]
    if clashes := sorted(map(str, [*linked, *taken])):
        raise AgentkitError(
            f"{folder / clashes[0]} is in the site's way, and agentkit did not make it",
            "Move it away, or name another folder.",
        )


def _chain(name: Path) -> list[Path]:
    return [name, *name.parents][:-1]


def _put(folder: Path, name: str, content: bytes | Path) -> None:
    # No fsync for each of thousands of files: all of them can be built again.
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        with suppress(OSError):  # Across file systems, the file has to be copied.
            content.replace(target)
            return
        content = content.read_bytes()
    if not target.is_file() or target.read_bytes() != content:
        (folder / _DRAFT).write_bytes(content)
        (folder / _DRAFT).replace(target)
