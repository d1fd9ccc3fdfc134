"""What `record` adds to each call and to a server's start, beside two other Python proxies."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    Result,
    duration,
    isolated_environment,
    python_peer,
    side_by_side,
)

CALLS = 1000
CALL_ROUNDS = 7
START_ROUNDS = 21
MAX_ADDED_START_SECONDS = 0.060

SERVER = """\
import json, sys
text = json.dumps({"success": True, "verdict": {"exitCode": 0}, "padding": "x" * 900})
for line in sys.stdin.buffer:
    result = {"content": [{"type": "text", "text": text}]}
    answer = {"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": result}
    print(json.dumps(answer), flush=True)
"""


def run(scratch: Path) -> Iterator[Result]:
    environment = isolated_environment(scratch)
    subprocess.run(["git", "init", "--quiet"], cwd=scratch, env=environment, check=True)
    (scratch / "server.py").write_text(SERVER)
    bare = [sys.executable, "server.py"]
    ours = ["agentkit", "record", "--", *bare]
    snoop = python_peer("mcp-snoop==0.1.0") / "mcp-snoop"
    greenlight = python_peer("greenlight-mcp==0.7.0") / "greenlight"
    peers = {
        "mcp-snoop": [str(snoop), "--output", "snoop.log", "--", *bare],
        "greenlight-mcp": [str(greenlight), "run", "--", *bare],
    }
    converse = partial(_converse, scratch, environment)

    timings = [
        lambda command=command: statistics.median(converse(command, CALLS)[1:])
        for command in (bare, ours, *peers.values())
    ]
    direct, recorded, *others = side_by_side(*timings, rounds=CALL_ROUNDS)
    _check_that_all_were_logged(scratch, environment)
    for name, other in zip(peers, others, strict=True):
        yield Result(
            case="`record`, added to a 1 KB call",
            ours=duration(recorded - direct),
            peer=f"{name}: {duration(other - direct)}",
            ratio=f"{(recorded - direct) / (other - direct):.2f}",
            target="below 1",
            met=recorded < other,
        )

    starts = [lambda command=command: converse(command, 1)[0] for command in (bare, ours)]
    direct, recorded = side_by_side(*starts, rounds=START_ROUNDS)
    yield Result(
        case="`record`, start to first answer",
        ours=duration(recorded),
        peer=f"the bare server: {duration(direct)}",
        ratio=f"+{duration(recorded - direct)}",
        target=f"at most +{duration(MAX_ADDED_START_SECONDS)}",
        met=recorded - direct <= MAX_ADDED_START_SECONDS,
    )


def _converse(
    folder: Path, environment: dict[str, str], command: Sequence[str], calls: int
) -> list[float]:
    """Each call's seconds. The first includes the start."""
    parameters = {"name": "check_file", "arguments": {"filePath": "src/Algebra.agda"}}
    requests = [
        {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": parameters}
        for number in range(calls)
    ]
    lines = [json.dumps(request).encode() + b"\n" for request in requests]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    seconds = []
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as server:
        for line in lines:
            server.stdin.write(line)
            server.stdin.flush()
            if b"success" not in server.stdout.readline():
                raise RuntimeError(f"{command[0]} gave no answer")
            seconds.append(time.perf_counter() - began)
            began = time.perf_counter()
    return seconds


def _check_that_all_were_logged(folder: Path, environment: dict[str, str]) -> None:
    command = ["agentkit", "runs", "stats", "--json"]
    total = json.loads(subprocess.check_output(command, cwd=folder, env=environment))["total"]
    if total["outcomes"]["ok"] != CALLS * CALL_ROUNDS:
        raise RuntimeError(f"the recorder logged {total['outcomes']}")
