"""What Lean loaded beyond the project's files: other packages, and leftovers of earlier builds."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentkit.checkers.checker import Libraries, Observation
from agentkit.checkers.lean.coverage import replayed

_PACKAGE_FILES = ("lakefile.toml", "lakefile.lean", "lake-manifest.json")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:(?:public|private|meta) +)*import +(?:all +)?(\S+)")


def find_libraries(run: Observation) -> Libraries:
    built: dict[Path, set[str]] = {}
    for invocation in run.invocations:
        if invocation.output.exists():
            built.setdefault(invocation.folder, set()).update(replayed(invocation.output)[0])
    files: list[str] = []
    loaded: list[Path] = []
    stale: list[Path] = []
    for folder, modules in built.items():
        packages = [folder, *_required_packages(folder)]
        files += [str(package / name) for package in packages[1:] for name in _PACKAGE_FILES]
        own = {path for path in run.checked if path.is_relative_to(folder)}
        others = modules.difference(*(_names_of(path.relative_to(folder)) for path in own))
        loaded += (path for each in packages if others for path in _sources(each, others))
        stale += _importers_of_leftovers(packages, modules, own)
    return Libraries(files, loaded=loaded, stale=stale)


def _required_packages(folder: Path) -> list[Path]:
    """Lake's manifest lists them all, however indirect."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((folder / "lake-manifest.json").read_bytes())
        fetched = folder / manifest.get("packagesDir", ".lake/packages")
        return [
            folder / each["dir"] if each["type"] == "path" else fetched / each["name"].strip("«»")
            for each in manifest["packages"]
        ]
    return []


def _names_of(path: Path) -> set[str]:
    """The modules that it may be, since a library's folder can lie at any depth."""
    parts = path.with_suffix("").parts
    return {".".join(parts[start:]) for start in range(len(parts))}


def _sources(package: Path, modules: set[str]) -> Iterator[Path]:
    """For each module, the file of that name that is nearest to the package's folder."""
    found: list[Path] = []
    for folder, inner, names in os.walk(package):
        inner[:] = [name for name in inner if not name.startswith(".")]
        found += (Path(folder, name) for name in names if name.endswith(".lean"))
    left = set(modules)
    for path in sorted(found, key=lambda path: len(path.parts)):
        if named := _names_of(path.relative_to(package)) & left:
            left.remove(max(named, key=len))
            yield path


def _importers_of_leftovers(packages: list[Path], built: set[str], own: set[Path]) -> list[Path]:
    """Lake leaves an import that no library owns to Lean, which takes any `.olean` of its name."""
    folders = [package / ".lake/build/lib/lean" for package in packages]
    return [
        source
        for source in sorted(own)
        if any(
            (folder / f"{module.replace('.', '/')}.olean").exists()
            for module in _imports(source) - built
            for folder in folders
        )
    ]


def _imports(source: Path) -> set[str]:
    text = re.sub(r"(?s)/-.*?-/", "", source.read_text(encoding="utf-8", errors="replace"))
    return {re.sub("[«»]", "", module) for module in _IMPORT.findall(text)}
