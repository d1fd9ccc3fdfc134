"""What Rocq could load beyond the project's files. It does not say what it did load."""

import os
import re
import time
from itertools import pairwise
from pathlib import Path

from agentkit.checkers.checker import Libraries, Observation
from agentkit.checkers.rocq.coverage import PROJECT_FILES, required_names

_CLOCK_SLACK_SECONDS = 1
_LOADABLE = (".v", ".vo", ".cmxs")


def find_libraries(run: Observation) -> Libraries:
    """Every file on the load path counts."""
    required = required_names(run.checked)
    files: list[str] = []
    folders: list[str] = []
    loaded: list[Path] = []
    for top in _load_path(run):
        for folder, inner, names in os.walk(top):
            inner[:] = sorted(name for name in inner if not name.startswith((".", "_")))
            folders.append(folder)
            if not Path(folder).resolve().is_relative_to(run.root):
                files += (f"{folder}/{name}" for name in names if name.endswith(_LOADABLE))
            else:
                # make finds these up to date, so a warm build never names them.
                stems = {name.removesuffix(".vo") for name in names if name.endswith(".vo")}
                sources = (Path(folder, f"{stem}.v") for stem in sorted(stems & required))
                loaded += (source for source in sources if source.exists())
    return Libraries(files, folders, loaded=loaded, stale=[*filter(_is_postdated, run.checked)])


def _is_postdated(source: Path) -> bool:
    """make never rebuilds such a file, and a recipe may hide its warning."""
    compiled = source.with_suffix(".vo")
    return compiled.exists() and compiled.stat().st_mtime > time.time() + _CLOCK_SLACK_SECONDS


def _load_path(run: Observation) -> list[Path]:
    """From the project files too, since a warm build starts no compiler."""
    calls = [(each.folder, each.arguments) for each in run.invocations]
    holders = {run.root, *(folder for path in run.checked for folder in path.parents)}
    for file in (folder / name for folder in holders for name in PROJECT_FILES):
        if file.is_relative_to(run.root) and file.is_file():
            words = re.sub("#.*", "", file.read_text(errors="replace")).split()
            calls.append((file.parent, tuple(word.strip('"') for word in words)))
    named = {
        folder / value
        for folder, words in calls
        for option, value in pairwise(words)
        if option in ("-Q", "-R", "-I")
    }
    for variable in ("COQPATH", "ROCQPATH"):
        named.update(run.root / each for each in os.environ.get(variable, "").split(":") if each)
    return sorted(named)
