"""Importing generated Claude Code transcripts, beside ccusage reading the same files.

Ten times the data takes 2 GB of scratch space.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import Result, duration, isolated_environment, npm_peer, side_by_side

SESSIONS = 100
STEPS_PER_SESSION = 263
ROUNDS = 5
MAX_MEGABYTES = 150
# "The same memory" allows this much for the allocator's moods.
MEMORY_TOLERANCE = 1.15

_SOURCE = '+-assoc (suc l) m n = cong suc (+-assoc l m n)  -- ∀ {α} → ⟨ α ⟩ ≡ "x"\n'


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of its largest process. A large import has three: itself and two readers."""
    output: str


def run(scratch: Path) -> Iterator[Result]:
    ccusage = [
        str(npm_peer("ccusage@20.0.24") / "ccusage"),
        "claude",
        "daily",
        "--offline",
        "--json",
    ]
    bench = _Bench(scratch)
    megabytes = bench.generate(SESSIONS)
    ours, theirs, again, idle = side_by_side(
        lambda: bench.first_import().seconds,
        lambda: bench.measure(ccusage).seconds,
        lambda: bench.import_again().seconds,
        lambda: bench.start_up().seconds,
        rounds=ROUNDS,
    )
    case = f"Import of {megabytes:.0f} MB of Claude Code transcripts"
    yield _ratio(case, ours, "ccusage", theirs, 2)
    yield _ratio(
        "Importing again, start-up aside",
        max(again - idle, 0),
        "the first import",
        ours - idle,
        0.1,
    )
    small = bench.first_import().megabytes
    target = f"under {MAX_MEGABYTES} MB"
    yield Result(
        f"{case}, its largest process", f"{small:.0f} MB", "", "", target, small < MAX_MEGABYTES
    )

    bench.generate(9 * SESSIONS)
    large = bench.first_import()
    yield _ratio("Import of ten times the data", large.seconds, "one tenth of it", ours, 12)
    yield Result(
        case="Import of ten times the data, its largest process",
        ours=f"{large.megabytes:.0f} MB",
        peer=f"one tenth of it: {small:.0f} MB",
        ratio=f"{large.megabytes / small:.2f}",
        target=f"the same (at most {MEMORY_TOLERANCE})",
        met=large.megabytes <= small * MEMORY_TOLERANCE,
    )


def _ratio(case: str, ours: float, peer: str, theirs: float, limit: float) -> Result:
    ratio = ours / theirs
    figure = f"{peer}: {duration(theirs)}"
    return Result(case, duration(ours), figure, f"{ratio:.2f}", f"at most {limit}", ratio <= limit)


class _Bench:
    def __init__(self, scratch: Path) -> None:
        self._environment = isolated_environment(scratch)
        self._project, self._empty = scratch.resolve() / "library", scratch.resolve() / "empty"
        for folder in (self._project, self._empty):
            subprocess.run(["git", "init", "--quiet", folder], env=self._environment, check=True)
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(self._project))
        self._transcripts = Path(self._environment["HOME"], ".claude/projects", slug)
        self._transcripts.mkdir(parents=True)
        self._sessions = self._calls = 0

    def generate(self, sessions: int) -> float:
        """Add sessions, and return the megabytes that all of them take."""
        for number in range(self._sessions, self._sessions + sessions):
            session = _Session(number, self._project)
            text = "".join(session.lines())
            (self._transcripts / f"{session.id}.jsonl").write_text(text, encoding="utf-8")
            self._calls += session.calls
        self._sessions += sessions
        os.sync()
        return sum(path.stat().st_size for path in self._transcripts.iterdir()) / 1e6

    def first_import(self) -> Cost:
        shutil.rmtree(self._project / ".git/agentkit", ignore_errors=True)
        return self._import(self._project, f"{self._calls:,} new calls")

    def import_again(self) -> Cost:
        return self._import(self._project, "nothing new")

    def start_up(self) -> Cost:
        return self._import(self._empty, "No transcript")

    def _import(self, folder: Path, expected: str) -> Cost:
        cost = self.measure(["agentkit", "runs", "import"], folder)
        if expected not in cost.output:
            raise RuntimeError(f"expected `{expected}`, not: {cost.output}")
        return cost

    def measure(self, command: Sequence[str], folder: Path | None = None) -> Cost:
        began = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=self._environment, stdout=subprocess.PIPE, text=True
        ) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise RuntimeError(f"{command[0]} failed: {output}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(time.perf_counter() - began, usage.ru_maxrss * unit / 1e6, output)


class _Session:
    """A third of its tool calls go to the server; the rest read, edit and use the shell."""

    def __init__(self, number: int, project: Path) -> None:
        self._random = random.Random(number)
        self._time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        self._project = project
        self.id = self._uuid()
        self.calls = 0

    def lines(self) -> Iterator[str]:
        yield self._line("user", {"role": "user", "content": "Prove the lemma."})
        for _ in range(STEPS_PER_SESSION):
            name, arguments, answer = self._step()
            key = f"toolu_{self._random.getrandbits(88):022x}"
            yield self._reply({"type": "text", "text": _SOURCE * self._random.randint(1, 8)})
            yield self._reply({"type": "tool_use", "id": key, "name": name, "input": arguments})
            result = {"type": "tool_result", "tool_use_id": key, "content": answer}
            details = {"stdout": answer} if isinstance(answer, str) else answer
            yield self._line("user", {"role": "user", "content": [result]}, toolUseResult=details)

    def _step(self) -> tuple[str, dict[str, str], Any]:
        file = f"src/Algebra/Module{self._random.randrange(300)}.agda"
        kind = self._random.randrange(6)
        if kind < 2:
            self.calls += 1
            errors = [{"severity": "error", "code": "UnequalTerms", "message": _SOURCE * 6}] * kind
            verdict = {"success": not kind, "verdict": {"exitCode": 42 * kind}, "elapsedMs": 1200}
            text = json.dumps({**verdict, "diagnostics": errors}, ensure_ascii=False)
            return "mcp__agda__check_file", {"filePath": file}, [{"type": "text", "text": text}]
        output = _SOURCE * self._random.randint(1, 91)
        if kind == 2:
            commands = (
                "make check 2>&1 | tail",
                f"agda {file}",
                f"grep -n assoc {file}",
                "git diff",
            )
            return "Bash", {"command": self._random.choice(commands)}, output
        return "Edit" if kind == 3 else "Read", {"file_path": file}, output

    def _reply(self, block: dict[str, Any]) -> str:
        message = {
            "id": f"msg_{self._random.getrandbits(88):022x}",
            "role": "assistant",
            "model": "claude-sonnet-4-6",
            "content": [block],
            "usage": {"input_tokens": 100, "output_tokens": 20, "cache_read_input_tokens": 900},
        }
        return self._line("assistant", message, requestId=f"req_{self._random.getrandbits(64):x}")

    def _line(self, kind: str, message: dict[str, Any], **more: Any) -> str:
        self._time += timedelta(milliseconds=self._random.randint(200, 4000))
        record = {
            "parentUuid": self._uuid(),
            "isSidechain": False,
            "type": kind,
            "message": message,
            "uuid": self._uuid(),
            "timestamp": self._time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            **more,
            "cwd": str(self._project),
            "sessionId": self.id,
            "version": "2.1.358",
            "gitBranch": "main",
        }
        return json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n"

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))
