"""Importing the report of an agent benchmark, a proof search or Mimer, under its own run ID."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, structs

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.runs.benchmark import Arm, Attempt, BenchmarkRun, Retrieval, Tier
from agentkit.runs.identity import RUN_ID
from agentkit.runs.kinds import kind_of_id
from agentkit.runs.mimer_import import SUMMARY, SUMMARY_KEYS, read_mimer_run
from agentkit.runs.record import Finding, Moment
from agentkit.runs.redaction import scrub
from agentkit.runs.store import Store

MAX_REPORT_BYTES = 32 * 1024 * 1024

_HARNESSES: dict[str, Literal["agent-bench", "proof-search"]] = {
    "agent-bench-report.v0": "agent-bench",
    "proof-search-loop-report.v0": "proof-search",
}
_ARMS: dict[str, Arm] = {"mcp": "server", "shell": "shell", "both": "both"}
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


class _Original(Struct, rename="camel"):
    in_view: bool | None = None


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
    anomaly: str | None = None
    restatement_evidence: list[str] = []
    original: _Original | None = None
    turns: Annotated[int, Meta(ge=0, le=1 << 31)] | None = None
    cost_usd: Annotated[float, Meta(ge=0, le=1e15)] | None = None


class _Total(Struct):
    solved: int
    total: int


class _Corpus(Struct):
    sha256: str | None = None


class _Summary(Struct, rename="camel", kw_only=True):
    run_id: str
    config: dict[str, Any] = {}
    per_tier: dict[str, _Total] = {}


class _Report(_Summary, kw_only=True):
    timestamp: Moment
    outcomes: list[_Outcome]
    per_stratum: dict[str, _Total] = {}
    corpus: _Corpus | None = None
    corpora: dict[str, _Corpus] | None = None


def is_benchmark_report(path: Path) -> bool:
    if path.suffix != ".json":
        return False
    with path.open("rb") as file:
        # A formatter that sorts keys puts the schema's name after the outcomes.
        size = MAX_REPORT_BYTES if path.name in ("report.json", SUMMARY) else 4096
        start = file.read(size).replace(b"\0", b"")
    is_summary = path.name == SUMMARY and all(f'"{key}"'.encode() in start for key in SUMMARY_KEYS)
    return is_summary or _SCHEMA.search(start) is not None


def import_benchmark_report(store: Store, path: Path) -> BenchmarkRun | None:
    """The run, or None when the store holds it already. A rejudged run replaces an uncited one."""
    run = read_benchmark_report(path)
    with store.lock():
        known = store.find(run.id)
        if known == run:
            return None
        if store.is_cited(run.id):
            # An earlier release kept less of the same report.
            if isinstance(known, BenchmarkRun) and _verdicts(known) == _verdicts(run):
                return None
            raise FileError(
                path,
                None,
                f"differs from the run `{run.id}`, which is cited and so cannot change",
                "Give the new results a `runId` of their own.",
            )
        store.save(run)
    return run


def _verdicts(run: BenchmarkRun) -> list[tuple[str, bool, bool, float | None]]:
    return [(each.obligation, each.solved, each.restated, each.seconds) for each in run.attempts]


def read_benchmark_report(path: Path) -> BenchmarkRun:
    try:
        fields = json.loads(read_text(path, MAX_REPORT_BYTES))
        schema = fields.get("schemaVersion") if isinstance(fields, dict) else None
        harness = _HARNESSES.get(str(schema))
        if not harness and (schema or path.name != SUMMARY):
            raise FileError(
                path, None, f"unknown schema `{schema}`", f"agentkit reads {', '.join(_HARNESSES)}."
            )
        report: _Summary = msgspec.convert(fields, _Report if harness else _Summary)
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
    if harness and isinstance(report, _Report):
        run = _run(report, harness)
        findings = _disagreements("tier", report.per_tier, run.tiers)
        findings += _disagreements("stratum", report.per_stratum, run.strata)
    else:
        run = read_mimer_run(path, report.run_id, report.config)
        findings = run.findings + _disagreements("stratum", report.per_tier, run.strata)
    configuration = _plain_settings(report.config) | run.configuration
    return structs.replace(run, configuration=configuration, findings=findings)


def _run(report: _Report, harness: Literal["agent-bench", "proof-search"]) -> BenchmarkRun:
    corpora = {f"corpus {name}": each for name, each in (report.corpora or {}).items()}
    corpora |= {"corpus": report.corpus} if report.corpus else {}
    digests = {name: each.sha256 for name, each in corpora.items() if each.sha256}
    return BenchmarkRun(
        id=report.run_id,
        started=report.timestamp,
        harness=harness,
        arm=_ARMS.get(str(report.config.get("arm"))),
        control=report.config.get("excludeTarget") is False,
        corpus_digest=" ".join(sorted(digests.values())) or None,
        configuration=digests,
        attempts=tuple(map(_attempt, report.outcomes)),
    )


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
        gate=outcome.gate,
        reason=outcome.anomaly or ", ".join(outcome.restatement_evidence) or None,
        ending=outcome.terminal,
        turns=outcome.turns,
        cost_usd=outcome.cost_usd,
        original_in_view=outcome.original.in_view if outcome.original else None,
    )


def _status(outcome: _Outcome) -> str:
    """Only `solved` means solved: neither a restatement nor Agda's exit 0 does."""
    if outcome.solved:
        return "solved"
    if outcome.restated:
        return "restated"
    if outcome.anomaly:
        return "anomaly"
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


def _disagreements(
    group: str, summary: dict[str, _Total], outcomes: dict[str, Tier]
) -> tuple[Finding, ...]:
    counted = {name: (tier.solved, tier.total) for name, tier in outcomes.items()}
    return tuple(
        Finding(
            rule="benchmark-totals",
            message=f"The report's summary gives {stated.solved} of {stated.total} solved in the "
            f"{group} {name}; its outcomes give {shown[0]} of {shown[1]}.",
        )
        for name, stated in summary.items()
        if (shown := counted.get(name, (0, 0))) != (stated.solved, stated.total)
    )
