"""The index: how much of a library it holds, and what it costs beside Agda's own time."""

import html
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from agentkit.index.index import Index
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import open_project
from benchmarks.harness import (
    LIBRARY_SETTINGS,
    Result,
    agda_algebras,
    duration,
    isolated_environment,
    seconds_of,
    side_by_side,
)

Environment = dict[str, str]
CERTIFICATES = "src/FLRP/Certificates/SmallLatticeReps"
EDITED = "src/Setoid/Homomorphisms/Properties.lagda.md"
# In `agda --html`, a name that is no bound variable, where it links to itself.
_SITE = re.compile(
    r'<a id="(\d+)" href="([^"#]*)\.html#\1" class="[^"]*\b(?:Function|Datatype|Record|Field'
    r"|\w*nductiveConstructor|Postulate|Primitive|Macro|Generalizable)\b"
)


def run(scratch: Path) -> Iterator[Result]:
    environment = isolated_environment(scratch)
    yield scaling(scratch, environment)
    library = checked_library(scratch, environment)
    _run(library, environment, "agentkit", "index")  # The dependencies, which are left aside.
    yield from first_index(library, environment)
    yield refresh(library, environment)
    yield from coverage(library, environment)


def checked_library(scratch: Path, environment: Environment) -> Path:
    """The modules that agda-algebras' gate checks, with their interfaces."""
    library = scratch / "agda-algebras"
    subprocess.run(["git", "clone", "--quiet", agda_algebras(), library], check=True)
    (library / "agentkit.yaml").write_text(LIBRARY_SETTINGS)
    shutil.rmtree(library / CERTIFICATES)
    if (built := agda_algebras() / "_build").is_dir():
        shutil.copytree(built, library / "_build")
    _run(library, environment, "make", "Everything.agda", "EverythingLegacy.agda")
    return library


def first_index(library: Path, environment: Environment) -> Iterator[Result]:
    check = seconds_of(partial(_run, library, environment, "make", "check"))
    shutil.rmtree(library / ".git/agentkit", ignore_errors=True)
    peaks: list[int] = []
    ours = seconds_of(lambda: peaks.append(_run(library, environment, "agentkit", "index")))
    peer, ratio = f"warm `make check`, {duration(check)}", ours / check
    yield Result(
        "First index, agda-algebras", duration(ours), peer, f"{ratio:.2f}", "2", ratio <= 2
    )
    gigabytes = peaks[0] / 1e9
    yield Result("Its largest process", f"{gigabytes:.2f} GB", "", "", "2.5 GB", gigabytes <= 2.5)


def refresh(library: Path, environment: Environment) -> Result:
    """A new lemma, in a module that many import."""
    lemmas = (f"\n```agda\nadded{n} : Level\nadded{n} = Level.zero\n```\n" for n in range(99))
    with (library / EDITED).open("a") as file:
        file.write("\n```agda\nimport Level\n```\n")

    def after_an_edit(*command: str) -> float:
        with (library / EDITED).open("a") as file:
            file.write(next(lemmas))
        return seconds_of(partial(_run, library, environment, *command))

    ours, agda = side_by_side(
        partial(after_an_edit, "agentkit", "index"),
        partial(after_an_edit, "agda", EDITED),
        rounds=3,
    )
    _run(library, environment, "git", "checkout", EDITED)
    _run(library, environment, "agda", EDITED)
    peer, more = f"agda on the file, {duration(agda)}", ours - agda
    return Result(
        "Refresh after one edit", duration(ours), peer, f"{more:+.2f} s", "+1 s", more <= 1
    )


def scaling(scratch: Path, environment: Environment) -> Result:
    def first_build(modules: int) -> float:
        root = scratch / f"chain-{modules}"
        root.mkdir()
        (root / "chain.agda-lib").write_text("name: chain\ninclude: .\n")
        for number in range(modules):
            (root / f"M{number}.agda").write_text(_module(number))
        imports = "".join(f"import M{number}\n" for number in range(modules))
        (root / "All.agda").write_text(f"module All where\n{imports}")
        _run(root, environment, "git", "init", "--quiet")
        _run(root, environment, "agda", "All.agda")
        return seconds_of(partial(_run, root, environment, "agentkit", "index"))

    first_build(1)  # Indexes Agda's builtins.
    small, large = first_build(30), first_build(300)
    peer, ratio = f"1,500 declarations, {duration(small)}", large / small
    case = "First index of 15,000 declarations"
    return Result(case, duration(large), peer, f"{ratio:.1f}", "12", ratio <= 12)


def coverage(library: Path, environment: Environment) -> Iterator[Result]:
    """The sites are counted in `agda --html`, which the index does not read."""
    with patch.dict(os.environ, environment, clear=True):
        index = Indexer(open_project(library)).refresh(Task())
    for name in ("standard-library-2.3", "agda-algebras"):
        modules = [each.name for each in index.entries.values() if each.library.name == name]
        found = [
            offset in sites
            for module, offsets in _html_sites(library, environment, modules)
            for sites in [_declared_at(index, module)]
            for offset in offsets
        ]
        yield _share(f"Definition sites indexed, {name}", found, 99)
        declarations = (each for module in modules for each in index.module(module).declarations)
        found = [bool(index.get(used)) for each in declarations for used in each.uses]
        yield _share(f"Uses resolved, {name}", found, 99.5)


def _declared_at(index: Index, module: str) -> set[int]:
    return {offset for offset, name in index.reading(module).sites.items() if index.get(name)}


def _html_sites(
    library: Path, environment: Environment, modules: list[str]
) -> Iterator[tuple[str, list[int]]]:
    root, pages = library / "src/EverythingIndexed.agda", library.with_name("pages")
    imports = "".join(f"import {module}\n" for module in modules)
    options = "{-# OPTIONS --guardedness --rewriting --sized-types #-}"
    root.write_text(f"{options}\nmodule EverythingIndexed where\n{imports}")
    _run(library, environment, "agda", "--html", f"--html-dir={pages}", root)
    root.unlink()
    for module in modules:
        sites = _SITE.findall((pages / f"{module}.html").read_text(encoding="utf-8"))
        own = (offset for offset, page in sites if html.unescape(page) == module or "%" in page)
        yield module, [int(offset) - 1 for offset in own]


def _share(case: str, found: list[bool], target: float) -> Result:
    share = 100 * sum(found) / len(found)
    ours, peer = f"{sum(found):,}", f"of {len(found):,}"
    return Result(case, ours, peer, f"{share:.2f}%", f"{target}%", share >= target)


def _module(number: int) -> str:
    """Fifty lemmas, each by one of the module at half its number."""
    lines = [f"module M{number} where", "open import Agda.Builtin.Equality"]
    lines += [f"import M{number // 2} as Earlier"] if number else []
    for lemma in range(50):
        proof = f"Earlier.same{lemma} x" if number else "refl"
        lines += [f"same{lemma} : {{A : Set}} (x : A) → x ≡ x", f"same{lemma} x = {proof}"]
    return "\n".join(lines) + "\n"


def _run(folder: Path, environment: Environment, *command: str | Path) -> int:
    """Returns the peak memory of its largest process, in bytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, command)
    return usage.ru_maxrss * 1024
