"""`agentkit search`. A plain call comes here without typer, which would double its time."""

import getopt
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from agentkit.cli.indexing import shown_task
from agentkit.cli.searching import refreshed_catalogue
from agentkit.drivers.types import Address
from agentkit.errors import AgentkitError, FileError
from agentkit.project.project import open_project
from agentkit.search.query import Query, search
from agentkit.search.results import Hit, Results
from agentkit.terminal import counted, say, write

_OPTIONS = ("name=", "type=", "for=", "in=", "limit=", "json")


def run_plain_search(arguments: Sequence[str]) -> bool:
    """False, with nothing done, for help and for anything that typer should explain."""
    flags = {each.partition("=")[0] for each in arguments if each.startswith("-")}
    if not flags <= {f"--{each.rstrip('=')}" for each in _OPTIONS}:
        return False
    try:
        pairs, words = getopt.gnu_getopt(list(arguments), "", list(_OPTIONS))
        given = dict(pairs)
        limit = int(given.get("--limit", Query.limit))
    except (getopt.GetoptError, ValueError):
        return False
    if limit < 1:
        return False
    name, pattern = given.get("--name", ""), given.get("--type", "")
    query = Query(words=" ".join(words), name=name, pattern=pattern, limit=limit)
    run_search(query, given.get("--for"), given.get("--in"), "--json" in given)
    return True


def run_search(query: Query, hole: str | None, within: str | None, as_json: bool) -> None:
    file = None if within is None else _source(within)
    if hole is None:
        query.require_something()
        catalogue = refreshed_catalogue(open_project())
        with shown_task() as task:
            results = search(catalogue, query, task, file)
    else:
        holder, address = _hole(hole)
        if file not in (None, holder):
            raise AgentkitError("`--in` and `--for` name different files", "Leave `--in` out.")
        results = _for_hole(query, holder, address)
    if as_json:
        write(sys.stdout, json.dumps(msgspec.to_builtins(results), indent=2) + "\n")
    else:
        _print(results)


def _for_hole(query: Query, file: Path, address: Address) -> Results:
    from agentkit.drivers.registry import Drivers
    from agentkit.search.for_goal import search_for_goal

    project = open_project()
    with Drivers(project.checkout) as drivers:
        driver, catalogue = drivers.for_file(file), refreshed_catalogue(project, drivers)
        with shown_task() as task:
            # Nobody else uses this Agda, so the copy with imports may take the file's place.
            return search_for_goal(catalogue, query, driver, file, address, task, slot=0)


def _hole(text: str) -> tuple[Path, Address]:
    """`FILE`, `FILE:LINE` or `FILE:LINE:COLUMN`."""
    numbers: list[int] = []
    while len(numbers) < 2 and (parts := text.rpartition(":"))[0] and parts[2].isdecimal():
        text = parts[0]
        numbers.insert(0, int(parts[2]))
    if 0 in numbers:
        raise AgentkitError("lines and columns count from 1", "Write `--for FILE:LINE`.")
    return _source(text), Address(*numbers)


def _source(text: str) -> Path:
    if not Path(text).is_file():
        raise FileError(text, None, "no such file", "Name a source file, as in `src/M.agda:12`.")
    return Path(text).resolve()


def _print(results: Results) -> None:
    if results.goal:
        say(f"Goal: {results.goal}")
    for hit in results.results:
        say(f"{hit.name} : {hit.type}" if hit.type else f"{hit.name} ({hit.kind})")
        if hit.parameters:
            say(f"  given {' '.join(hit.parameters)}")
        if hit.definition:
            say(f"  {hit.definition}")
        say(f"  {'; '.join(_remarks(hit))}")
    if not results.results:
        say("Nothing matches.")
    if results.near:
        say(f"Near names: {', '.join(results.near)}")
    if results.truncated:
        say(f"{len(results.results)} of {results.total:,}. `--limit` lists more.")
    if results.note:
        say(results.note)
    if not results.complete:
        modules = counted(results.missing_count, "module")
        say(
            f"This may be incomplete: the names in {modules} are not resolved, such as "
            f"{results.missing[0]}. `agentkit index` says why."
        )


def _remarks(hit: Hit) -> list[str]:
    remarks = []
    if hit.fits == "no":
        remarks.append("does not fit")
    elif hit.fits:
        verdict = "fits" if hit.fits == "yes" else "undecided"
        remarks.append(f"{verdict}: {hit.term}" if hit.term else verdict)
    if hit.import_line:
        remarks.append(hit.import_line)
    # A dependency's path is long, and its import line already says where it is.
    if not hit.import_line or not Path(hit.file).is_absolute():
        remarks.append(f"{hit.file}:{hit.line}")
    marks = {
        "private": hit.private,
        "deprecated": hit.deprecated,
        "has holes": hit.has_holes,
        "read as text": hit.unchecked,
    }
    return remarks + [mark for mark, holds in marks.items() if holds]
