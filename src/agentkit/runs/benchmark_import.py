"""Importing a benchmark's or a proof search's `report.json`, under its own run ID."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.runs.benchmark import Attempt, BenchmarkRun, Retrieval
from agentkit.runs.identity import RUN_ID
from agentkit.runs.kinds import kind_of_id
from agentkit.runs.record import Finding, Moment
from agentkit.runs.redaction import scrub
from agentkit.runs.store import Store

MAX_REPORT_BYTES = 32 * 1024 * 1024

_HARNESSES: dict[str, Literal["agent-bench", "proof-search"]] = {
    "agent-bench-report.v0": "agent-bench",
    "proof-search-loop-report.v0": "proof-search",
}
_SCHEMA = re.compile(rb'(?<!\\)"schemaVersion"\s*:\s*"(?:agent-bench|proof-search-loop)-report\.')
_REMEDY = "Import the report.json as its harness wrote it."

# A ledger gives each entry as a count, as a flag, or as a list of what was counted.
_Entry = int | bool | list[Any] | dict[str, Any] | None


class _Ledger(Struct, rename="camel"):
    queries: _Entry = None
    truncated: _Entry = None
    hits: _Entry = None
    in_scope: _Entry = None
    excluded: _Entry = None
    non_function: _Entry = None
    lane_rejected: _Entry = None
    proposed_lemmas: _Entry = None


class _Outcome(Struct, rename="camel"):
    benchmark_id: str
    solved: bool
    difficulty: str = "not given"
    restated: bool | None = None
    gate: str | None = None
    search_status: str | None = None
    terminal: str | None = None
    wall_ms: Annotated[float, Meta(ge=0, le=1e15)] | None = None
    stratum: str | None = None
    tool_calls: dict[str, int] = {}
    probes: int | None = None
    retrieval: _Ledger | None = None


class _Total(Struct):
    solved: int
    total: int


class _Report(Struct, rename="camel"):
    run_id: str
    timestamp: Moment
    outcomes: list[_Outcome]
    config: dict[str, Any] = {}
    per_tier: dict[str, _Total] = {}


def is_benchmark_report(path: Path) -> bool:
    if path.suffix != ".json":
        return False
    with path.open("rb") as file:
        # A formatter that sorts keys puts the schema's name after the outcomes.
        size = MAX_REPORT_BYTES if path.name == "report.json" else 4096
        return _SCHEMA.search(file.read(size).replace(b"\0", b"")) is not None


def import_benchmark_report(store: Store, path: Path) -> BenchmarkRun | None:
    """The run, or None when the store holds it already. A rejudged run replaces an uncited one."""
    run = read_benchmark_report(path)
    with store.lock():
        known = store.find(run.id)
        if known == run:
            return None
        if store.is_cited(run.id):
            raise FileError(
                path,
                None,
                f"differs from the run `{run.id}`, which is cited and so cannot change",
                "Give the new results a `runId` of their own.",
            )
        store.save(run)
    return run


def read_benchmark_report(path: Path) -> BenchmarkRun:
    try:
        fields = json.loads(read_text(path, MAX_REPORT_BYTES))
        schema = fields.get("schemaVersion") if isinstance(fields, dict) else None
        if not isinstance(schema, str) or schema not in _HARNESSES:
            raise FileError(
                path, None, f"unknown schema `{schema}`", f"agentkit reads {', '.join(_HARNESSES)}."
            )
        report = msgspec.convert(fields, _Report)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        line = getattr(error, "lineno", None)
        raise FileError(path, line, f"not a valid benchmark report: {error}", _REMEDY) from error
    if not RUN_ID.fullmatch(report.run_id) or kind_of_id(report.run_id) not in (None, BenchmarkRun):
        raise FileError(
            path,
            None,
            f"`{report.run_id}` cannot be a benchmark's run ID",
            "Use at most 100 letters, digits, dots, hyphens and underscores, starting with a "
            "letter or digit, and not in the form of agentkit's own IDs.",
        )
    run = BenchmarkRun(
        id=report.run_id,
        started=report.timestamp,
        harness=_HARNESSES[schema],
        control=report.config.get("excludeTarget") is False,
        configuration=_plain_settings(report.config),
        attempts=tuple(map(_attempt, report.outcomes)),
    )
    return structs.replace(run, findings=_disagreements(report, run))


def _plain_settings(config: dict[str, Any]) -> dict[str, str]:
    """Single values only. The nested ones are mostly paths of the machine that ran it."""
    return {
        key: scrub(value) if isinstance(value, str) else json.dumps(value)
        for key, value in config.items()
        if isinstance(value, str | int | float)
    }


def _attempt(outcome: _Outcome) -> Attempt:
    return Attempt(
        obligation=outcome.benchmark_id,
        tier=outcome.difficulty,
        stratum=outcome.stratum,
        solved=outcome.solved,
        status=_status(outcome),
        seconds=None if outcome.wall_ms is None else outcome.wall_ms / 1000,
        tool_calls=outcome.tool_calls,
        probes=outcome.probes,
        retrieval=_retrieval(outcome.retrieval) if outcome.retrieval else None,
    )


def _status(outcome: _Outcome) -> str:
    """Only `solved` means solved: neither a restatement nor Agda's exit 0 does."""
    if outcome.solved:
        return "solved"
    if outcome.restated:
        return "restated"
    if outcome.gate:
        return f"failed gate: {outcome.gate}"
    ending = outcome.search_status or outcome.terminal
    if ending is None or ending in ("solved", "completed"):
        return "unsolved"
    return ending.replace("_", " ")


def _retrieval(ledger: _Ledger) -> Retrieval:
    return Retrieval(
        queries=_count(ledger.queries),
        truncated=_count(ledger.truncated),
        hits=_count(ledger.hits),
        in_scope=_count(ledger.in_scope),
        excluded=_count(ledger.excluded),
        non_function=_count(ledger.non_function),
        lane_rejected=_count(ledger.lane_rejected),
        proposed=_count(ledger.proposed_lemmas),
        excluded_names=_names(ledger.excluded),
        proposed_names=_names(ledger.proposed_lemmas),
    )


def _count(entry: _Entry) -> int | None:
    if entry is None:
        return None
    return int(entry) if isinstance(entry, int) else len(entry)


def _names(entry: _Entry) -> tuple[str, ...]:
    def name(item: object) -> str:
        words = item.values() if isinstance(item, dict) else [item]
        return scrub(", ".join(word for word in words if isinstance(word, str)))

    return () if entry is None or isinstance(entry, int) else tuple(map(name, entry))


def _disagreements(report: _Report, run: BenchmarkRun) -> tuple[Finding, ...]:
    counted = {name: (tier.solved, tier.total) for name, tier in run.tiers.items()}
    return tuple(
        Finding(
            rule="benchmark-totals",
            message=f"The report's summary gives {stated.solved} of {stated.total} solved in the "
            f"tier {name}; its outcomes give {shown[0]} of {shown[1]}.",
        )
        for name, stated in report.per_tier.items()
        if (shown := counted.get(name, (0, 0))) != (stated.solved, stated.total)
    )
