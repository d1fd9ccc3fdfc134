"""The drivers' values as JSON, under the keys that agda-mcp gave them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agentkit.drivers.types import (
    Cause,
    CheckResult,
    CommandLine,
    Failure,
    Hole,
    Place,
    SessionState,
    Setup,
    Span,
)
from agentkit.errors import AgentkitError
from agentkit.process.errors import DetailedError

Answer = dict[str, Any]
UNKNOWN_GOAL = "?"
MAX_PROFILE_ROWS = 25
MAX_CAUSES = 5
_MEANING = "Agda exits 0 only if the file checks, and 42 if it has a fault or a hole."


def describe_span(span: Span) -> Answer:
    keys = ("startLine", "startCol", "endLine", "endCol")
    return dict(zip(keys, (*span.start, *span.end), strict=True))


def describe_place(place: Place) -> Answer:
    keys = ("file", "line", "col", "endLine", "endCol")
    return dict(zip(keys, (place.file, *place.span.start, *place.span.end), strict=True))


def describe_hole(hole: Hole) -> Answer:
    line, column = hole.span.start
    return {"index": hole.index, "line": line, "col": column, "goal": hole.goal or UNKNOWN_GOAL}


def describe_holes(holes: Iterable[Hole] | None) -> list[Answer]:
    return [describe_hole(each) for each in holes or ()]


def describe_causes(causes: Iterable[Cause]) -> Answer:
    described = [
        {"kind": kind, "name": name, "message": message}
        | ({"file": place.file, "line": place.span.start.line} if place else {})
        for kind, name, message, place in causes
    ]
    return {"causes": described[:MAX_CAUSES]} if described else {}


def describe_check(check: CheckResult, verbose: bool) -> Answer:
    """What ran, where, and how it ended."""
    answer: Answer = {
        "verdict": {"exitCode": check.exit_code, "equivalentTo": check.equivalent},
        "timedOut": check.timed_out,
        "elapsedMs": check.elapsed_ms,
        "peakMemoryBytes": check.peak_memory_bytes,
        **describe_setup(check.setup, verbose),
    }
    if check.checked_from_source is not None:
        answer["checkedFromSource"] = check.checked_from_source
    if verbose:
        answer["verdict"]["meaning"] = _MEANING
        answer["command"] = _describe_command(check.command)
    return answer


def describe_check_failure(failure: Failure | None) -> Answer:
    if failure is None:
        return {}
    limit = {"limit": failure.limit} if failure.limit else {}
    return {"message": failure.message, **limit, "outputTail": failure.output_tail}


def describe_session(state: SessionState, verbose: bool, requests: Sequence[str] = ()) -> Answer:
    loading = {} if state.load_ms is None else {"loadElapsedMs": state.load_ms}
    lane: Answer = {"load": state.load, **loading, "spawned": state.spawned, "pid": state.pid}
    if verbose:
        lane |= {"root": state.setup.library_root, "agdaVersion": state.setup.version}
        lane["iotcm"] = requests
    return {
        **({"notLoadedFrom": state.cut_at} if state.cut_at else {}),
        "lane": lane,
        "checkedFromSource": state.load != "reused",
        **({"command": _describe_command(state.command)} if verbose else {}),
        **describe_setup(state.setup, verbose),
    }


def describe_setup(setup: Setup, verbose: bool) -> Answer:
    project: Answer = {
        "root": setup.library_root,
        "rootSource": "nearest-agda-lib" if setup.library_file else "module-name",
        "worktree": setup.worktree,
    }
    if setup.replaced:
        project["replacedLibraries"] = setup.replaced
    if setup.registry_is_missing:
        project["librariesFileMissing"] = True
    if verbose:
        project |= {
            "library": setup.library_name,
            "librariesFile": setup.registry_file,
            "registeredLibraries": setup.registered,
            "selectedLibraries": setup.dependencies,
            "includePaths": setup.includes,
            "launcher": setup.launcher,
        }
    checker: Answer = {"path": setup.program, "version": setup.version}
    if setup.host:
        checker["host"] = setup.host
    if setup.flags:
        checker |= {"flags": setup.flags, "flagsFrom": setup.flag_sources}
    return {"project": project, "checker": checker}


def describe_profile(mode: str, times: Mapping[str, int]) -> Answer | None:
    """None where Agda printed no table, as when it is stopped."""
    if (total := times.get("Total")) is None:
        return None
    rows = sorted((row for row in times.items() if row[0] != "Total"), key=lambda row: -row[1])
    return {
        "mode": mode,
        "totalMs": total,
        "rows": [
            {"name": name, "ms": spent, "percent": round(100 * spent / max(total, 1), 1)}
            for name, spent in rows[:MAX_PROFILE_ROWS]
        ],
        "rowsTotal": len(rows),
    }


def describe_failure(error: AgentkitError) -> Answer:
    details = error.details if isinstance(error, DetailedError) else {}
    return {"error": error.cause, "remedy": error.remedy, **_describe_detail(details)}


def _describe_detail(value: object) -> Any:
    if isinstance(value, dict):
        return {_camel_case(key): _describe_detail(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_describe_detail(each) for each in value]
    return describe_hole(value) if isinstance(value, Hole) else value


def _camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def _describe_command(command: CommandLine) -> Answer:
    return {"binary": command.arguments[0], "args": command.arguments[1:], "cwd": command.folder}
