"""`site build` beside MkDocs alone on the pages that it generates. The record is synthetic."""

import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.cited import CitedRuns
from agentkit.runs.receipt import Coverage, Receipt
from benchmarks.harness import Result, duration, isolated_environment, seconds_of, side_by_side

REPORTS = 100
GATES_PER_REPORT, LOGS_PER_REPORT = 7, 3
ADRS = 9

_TOOLS = {"check_file": 2.0, "type_of": 0.1, "get_goal": 0.05, "check_project": 40.0}
_OUTCOMES = {("ok", None): 70, ("rejected", "type_error"): 24, ("refused", "bad_request"): 4}
_PARAGRAPH = (
    "The session moved the lemmas on congruences into a module of their own, as ADR-{adr:03} "
    "asks, and proved that `_∘_` preserves them. The goal types were long, so the proofs were "
    "written as chains of equalities with a name for each step."
)
_REPORT = """\
# {date}, example/library: part {number} of the theory of congruences

+  **Date**: {date}.
+  **Harness**: Claude Code 2.1.282.
+  **Model**: not recorded.
+  **Effort**: not recorded.
+  **Repository**: example/library.
+  **Issue or pull request**: none.
+  **Tools called**: {tools}.

{paragraph}

+  **Tools used**.  `check_file` {checks} times in all. {paragraph}
+  **What worked**.  {paragraph}
   +  `{log}#1` showed where the chain broke.
+  **What was awkward or missing**.  {paragraph}
+  **Command line comparison**.  {paragraph}
+  **Evidence**.  {evidence}.
"""


def run(scratch: Path) -> Iterator[Result]:
    environment = {**isolated_environment(scratch), "NO_MKDOCS_2_WARNING": "1"}
    small, large, tree = scratch / "small", scratch / "large", scratch / "tree"

    def timed(folder: Path, *command: str | Path) -> float:
        options = {"cwd": folder, "env": environment, "check": True, "capture_output": True}
        return seconds_of(lambda: subprocess.run(command, **options))

    write_record(small, REPORTS)
    timed(small, "agentkit", "site", "build", "--mkdocs", tree)
    ours, alone = side_by_side(
        lambda: timed(small, "agentkit", "site", "build"),
        lambda: timed(tree, "mkdocs", "build", "--strict", "--quiet"),
        rounds=3,
    )
    case, peer = "Site of 100 reports and 1,000 runs", f"MkDocs alone: {duration(alone)}"
    yield Result(case, duration(ours), peer, f"{ours / alone:.2f}", "≤ 1.5", ours <= 1.5 * alone)

    write_record(large, 10 * REPORTS)
    tenfold = timed(large, "agentkit", "site", "build")
    case, peer = "Site of ten times that", f"a tenth of it: {duration(ours)}"
    ratio = tenfold / ours
    yield Result(case, duration(tenfold), peer, f"{ratio:.1f}", "≤ 12", ratio <= 12)


def write_record(root: Path, reports: int) -> None:
    subprocess.run(["git", "init", "--quiet", root], check=True)
    (root / "docs/adr").mkdir(parents=True)
    for number in range(1, ADRS + 1):
        text = f"# ADR-{number:03}: Choice {number}\n\n## Status\n\nAccepted — 2026-01-01.\n"
        (root / f"docs/adr/{number:03}-choice.md").write_text(text, encoding="utf-8")
    cited, chance = CitedRuns(root / "reports"), random.Random(0)
    for number in range(reports):
        began = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=8 * number)
        logs = [_log(chance, began, part) for part in range(LOGS_PER_REPORT)]
        runs = [*logs, *(_gate(chance, began, part) for part in range(GATES_PER_REPORT))]
        for each in runs:
            cited.add(each)
        tools = Counter(call.tool for log in logs for call in log.log)
        text = _REPORT.format(
            date=began.date(),
            number=number,
            tools=", ".join(f"{tool} {count}" for tool, count in tools.most_common()),
            checks=tools["check_file"],
            paragraph=_PARAGRAPH.format(adr=1 + number % ADRS),
            log=logs[0].id,
            evidence=", ".join(f"`{each.id}`" for each in runs),
        )
        (root / f"reports/{began.date()}-part-{number}.md").write_text(text, encoding="utf-8")


def _identity(kind: str, chance: random.Random, began: datetime, minutes: int) -> dict:
    started = began + timedelta(minutes=minutes)
    run_id = f"{kind}-{started:%Y%m%d-%H%M%S}-{chance.getrandbits(24):06x}"
    return {"id": run_id, "started": started, "session": f"{began}", "project": "example/library"}


def _log(chance: random.Random, began: datetime, part: int) -> CallsRun:
    identity = _identity("calls", chance, began, 20 * part)
    calls, moment = [], identity["started"]
    for number in range(chance.randint(4, 24)):
        [tool] = chance.choices(list(_TOOLS), weights=(12, 4, 3, 1))
        [(outcome, reason)] = chance.choices(list(_OUTCOMES), weights=list(_OUTCOMES.values()))
        seconds = round(_TOOLS[tool] * chance.lognormvariate(0, 0.6), 3)
        timing = {"started": moment, "seconds": seconds}
        key = f"{identity['id']}-{number}"
        calls.append(Call(key=key, tool=tool, outcome=outcome, reason=reason, **timing))
        moment += timedelta(seconds=seconds + chance.uniform(2, 30))
    client = {"client": "Claude Code", "client_version": "2.1.282"}
    return CallsRun(**identity, **client, ended=moment, log=tuple(calls))


def _gate(chance: random.Random, began: datetime, part: int) -> Receipt:
    is_green = part == GATES_PER_REPORT - 1 or chance.random() < 0.7
    return Receipt(
        **_identity("gate", chance, began, 10 * part + 5),
        verdict="green" if is_green else "red",
        exit_code=0 if is_green else 2,
        acceptance=True,
        command="make check",
        checker="agda",
        checker_version="2.8.0",
        tree=f"{chance.getrandbits(160):040x}",
        sources=f"{chance.getrandbits(256):064x}",
        seconds=chance.uniform(20, 240),
        peak_memory_bytes=chance.randrange(2**29, 2**32),
        coverage=Coverage(checked=300, total=300),
    )
