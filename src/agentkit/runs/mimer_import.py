"""agda-native-air's runs of Mimer: a `summary.json` with no schema name, and its `rows.jsonl`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from agentkit.errors import FileError
from agentkit.files import read_text
from agentkit.runs.benchmark import Attempt, BenchmarkRun, Step
from agentkit.runs.record import Finding

SUMMARY, ROWS = "summary.json", "rows.jsonl"
SUMMARY_KEYS = ("runId", "perTier", "total")

_UNDATED = Finding(
    rule="benchmark-undated",
    message="The summary gives no time, so the run has that of its file.",
)
_HINTED = Finding(
    rule="benchmark-hints",
    message="Mimer was handed the lemmas that each gold solution uses.",
)


class _Row(Struct, rename="camel"):
    id: str
    solved: bool
    outcome: str
    suite: str = msgspec.field(name="tier")
    difficulty: str = ""
    term: str | None = None
    message: str | None = None
    error_message: str | None = None
    search_ms: Annotated[float, Meta(ge=0, le=1e15)] | None = None
    failure: str | None = None
    judge_failure: str | None = None


def read_mimer_run(summary: Path, run_id: str, config: dict[str, Any]) -> BenchmarkRun:
    """What upstream calls a tier here is a folder of the suite, so it becomes the stratum."""
    return BenchmarkRun(
        id=run_id,
        started=datetime.fromtimestamp(int(summary.stat().st_mtime), UTC),
        harness="auto-floor",
        solver="mimer",
        attempts=tuple(map(_attempt, _rows(summary.with_name(ROWS)))),
        findings=(_UNDATED, _HINTED) if config.get("hints") == "needles" else (_UNDATED,),
    )


def _rows(path: Path) -> list[_Row]:
    remedy = f"Keep {ROWS} beside {SUMMARY}, as the harness wrote them."
    if not path.is_file():
        raise FileError(path.with_name(SUMMARY), None, f"has no {ROWS} beside it", remedy)
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            rows += [msgspec.json.decode(line, type=_Row)] if line.strip() else []
        except (msgspec.DecodeError, RecursionError) as error:
            raise FileError(path, number, f"not a valid row: {error}", remedy) from error
    return rows


def _attempt(row: _Row) -> Attempt:
    anomaly = row.failure or row.judge_failure
    seconds = None if row.search_ms is None else row.search_ms / 1000
    said = row.term or row.message or row.error_message
    unsolved = "failed gate: typecheck" if row.outcome == "found" else row.outcome.replace("-", " ")
    return Attempt(
        obligation=row.id,
        tier=row.difficulty or "not given",
        stratum=row.suite,
        solved=row.solved,
        status="solved" if row.solved else "anomaly" if anomaly else unsolved,
        reason=anomaly,
        search_seconds=seconds,
        steps=(Step(action="auto", outcome=row.outcome, seconds=seconds, result=said),),
    )
