"""Imports that bring a dependency's assumptions into the project, as `trustMe` does."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from agentkit.checkers.agda.hazards import scan
from agentkit.checkers.agda.keywords import keywords
from agentkit.checkers.agda.literate import split_literate
from agentkit.checkers.checker import Build
from agentkit.checkers.hazards import PlacedHazard

_ASSUMPTIONS = ("postulate", "unsafe-flag", "unsafe-pragma")


def scan_imports(build: Build) -> Iterator[PlacedHazard]:
    # Agda's own modules postulate their primitives, and `--safe` accepts that.
    outside = [Path(each) for each in build.loaded if "/prim/Agda/" not in each]
    if not (assuming := set(filter(_assumes, outside))):
        return
    by_name = {_module_name(path): path for path in outside}

    @cache
    def assuming_module(name: str) -> str | None:
        """That module, or one beneath it. It is taken out, so that no cycle can form."""
        if (path := by_name.pop(name, None)) is None:
            return None
        if path in assuming:
            return name
        imports = (each for each, _ in _names_after("import", path))
        return next(filter(None, map(assuming_module, imports)), None)

    for file in build.files:
        for name, line in _names_after("import", build.root / file):
            if found := assuming_module(name):
                message = f"This rests on `{found}`, which assumes what it does not prove."
                yield PlacedHazard("imported-assumption", message, file, line)


def _assumes(path: Path) -> bool:
    return any(each.rule in _ASSUMPTIONS for each in scan(path.name, _text(path)))


def _module_name(path: Path) -> str:
    """From its header. Without one, or with `module _`, a module is named after its file."""
    stem = path.name.partition(".")[0]
    header = next((name for name, _ in _names_after("module", path)), stem)
    return header if header.rpartition(".")[2] == stem else stem


def _names_after(keyword: str, path: Path) -> Iterator[tuple[str, int]]:
    for words, line in keywords(split_literate(path.name, _text(path)).code, (keyword,)):
        if words[0] == keyword:
            yield words[1], line


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
