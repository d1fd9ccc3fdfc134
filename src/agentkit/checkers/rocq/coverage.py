"""Which files Rocq checked: now, or in the earlier build that make found up to date."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from agentkit.checkers.checker import Evidence, Invocation

PROJECT_FILES = ("_CoqProject", "_RocqProject")

WATCH = r"""
case $program:$1 in
  coqc:* | rocq:c | rocq:compile) ;;
  *) exec "$real" "$@" ;;
esac
for argument; do
  case $argument in
    -v | *-version | *-where | *-config | -h | *-help) exec "$real" "$@" ;;
  esac
done
begin "$@"
"$real" "$@"
finish $?
"""

_SKIPS_PROOFS = frozenset({"-vos", "-vio", "-quick"})
_REQUIRE = re.compile(rb"\bRequire\s((?>(?:[^.]|\.(?=\w))*))")


def evidence(invocations: Sequence[Invocation], root: Path, files: Sequence[str]) -> Evidence:
    checked = {
        (invocation.folder / argument).resolve()
        for invocation in invocations
        if _SKIPS_PROOFS.isdisjoint(invocation.arguments)
        for argument in invocation.arguments
        if argument.endswith(".v")
    }
    if any("_build" in path.parts for path in checked):
        return Evidence(None)  # dune compiles copies, and only those that changed.
    stale = list(_required_but_gone(root, files))
    for source in _in_the_build(root, files):
        compiled, digest = source.with_suffix(".vo"), _compiled_digest(source)
        if source in checked or not digest or not compiled.exists():
            continue
        if compiled.stat().st_mtime_ns >= source.stat().st_mtime_ns:
            current = hashlib.md5(source.read_bytes(), usedforsecurity=False).hexdigest()
            if digest == current:
                checked.add(source)
            else:
                stale.append(source)
    return Evidence(frozenset(checked) if checked or invocations else None, tuple(stale))


def _in_the_build(root: Path, files: Sequence[str]) -> list[Path]:
    """A `.vo` outlives its file's removal from the project, so only a listed file counts."""
    sources = [root / name for name in files if (root / name).is_file()]
    listed = {
        (root / word.strip('"')).resolve()
        for name in PROJECT_FILES
        if (root / name).is_file()
        for word in re.sub("#.*", "", (root / name).read_text(errors="replace")).split()
        if word.strip('"').endswith(".v")
    }
    return [source for source in sources if source in listed] if listed else sources


def _compiled_digest(source: Path) -> str | None:
    """The digest of the text last compiled, which opens the `.glob` file."""
    try:
        with source.with_suffix(".glob").open("rb") as glob:
            found = re.match(rb"DIGEST ([0-9a-f]{32})", glob.readline(100))
    except OSError:
        return None
    return found[1].decode() if found else None


def _required_but_gone(root: Path, files: Sequence[str]) -> Iterator[Path]:
    """A deleted file's `.vo` goes on satisfying `Require`."""
    folders = {root, *((root / name).parent for name in files)}
    present = {Path(name).stem for name in files}
    gone = [
        source
        for folder in sorted(folders)
        for compiled in sorted(folder.glob("*.vo"))
        if not (source := compiled.with_suffix(".v")).exists() and source.stem not in present
    ]
    if gone:
        required = required_names(root / name for name in files)
        yield from (source for source in gone if source.stem in required)


def required_names(sources: Iterable[Path]) -> set[str]:
    """The last part of each name that those files `Require`."""
    return {
        module.rpartition(b".")[2].decode(errors="replace")
        for source in sources
        if source.is_file()
        for modules in _REQUIRE.findall(source.read_bytes())
        for module in modules.split()
    }
