"""What the server adds to Agda's own time, as a client sees it through the recorder."""

import itertools
import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import (
    LIBRARY_SETTINGS,
    ROOT,
    Result,
    agda_algebras,
    duration,
    isolated_environment,
    seconds_of,
    side_by_side,
)

QUESTION_ALLOWANCE = 0.005
CHECK_ALLOWANCE, CHECK_SHARE = 0.030, 0.02
Environment = dict[str, str]


def run(scratch: Path) -> Iterator[Result]:
    environment = isolated_environment(scratch)
    example = shutil.copytree(ROOT / "examples/peano", scratch / "peano")
    subprocess.run(["git", "init", "--quiet"], cwd=example, env=environment, check=True)
    yield from _cases(example, "src/Peano/Order.lagda.md", "≤-trans", environment, checks=31)

    library = copy_of_agda_algebras(scratch)
    # Most later modules take four times as long to load, which would leave too few rounds.
    yield from _cases(library, "src/Overture/Basic.lagda.md", "transport", environment, checks=15)


def copy_of_agda_algebras(scratch: Path) -> Path:
    """With its interfaces, where the checkout has them."""
    library = scratch / "agda-algebras"
    subprocess.run(["git", "clone", "--quiet", agda_algebras(), library], check=True)
    (library / "agentkit.yaml").write_text(LIBRARY_SETTINGS)
    if (built := agda_algebras() / "_build").is_dir():
        shutil.copytree(built, library / "_build")
    return library


def _cases(
    root: Path, module: str, name: str, environment: Environment, checks: int
) -> Iterator[Result]:
    path = root / module
    batch = partial(
        subprocess.run, ["agda", path], cwd=root, env=environment, check=True, capture_output=True
    )
    batch()
    with served(root, environment) as call, _interaction(root, path, environment) as ask:
        check = partial(call, "check_file", "success", filePath=module)
        ours, raw = _compare(check, batch, checks)
        allowance = max(CHECK_ALLOWANCE, CHECK_SHARE * raw)
        yield _result(f"check_file, {root.name}", ours, "agda", raw, allowance)

        question = partial(call, "type_of", "type", filePath=module, expr=name)
        raw_question = partial(ask, f'Cmd_infer_toplevel Normalised "{name}"')
        ours, raw = _compare(question, raw_question, 301)
        yield _result(
            f"warm type_of, {root.name}", ours, "--interaction-json", raw, QUESTION_ALLOWANCE
        )


def _compare(ours: Callable[[], None], raw: Callable[[], object], rounds: int) -> list[float]:
    ours()
    raw()
    return side_by_side(partial(seconds_of, ours), partial(seconds_of, raw), rounds=rounds)


def _result(case: str, ours: float, peer: str, raw: float, allowance: float) -> Result:
    return Result(
        case=case,
        ours=duration(ours),
        peer=f"{peer} {duration(raw)}",
        ratio=f"{(ours - raw) * 1000:+.1f} ms ({ours / raw:.2f}×)",
        target=f"at most +{duration(allowance)}",
        met=ours - raw <= allowance,
    )


@contextmanager
def piped(command: list[str], root: Path, environment: Environment) -> Iterator[Any]:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, env=environment, **pipes) as process:
        yield process


@contextmanager
def served(root: Path, environment: Environment) -> Iterator[Callable[..., Any]]:
    """Bare JSON-RPC, so that no client library's time is counted on either side."""
    numbers = itertools.count()
    with piped(["agentkit", "serve"], root, environment) as process:

        def request(method: str, **parameters: object) -> Any:
            message = {"jsonrpc": "2.0", "id": next(numbers), "method": method}
            process.stdin.write(json.dumps({**message, "params": parameters}).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())["result"]

        def call(tool: str, expected: str, **arguments: object) -> Any:
            text = request("tools/call", name=tool, arguments=arguments)["content"][0]["text"]
            if not (answer := json.loads(text)).get(expected):
                raise RuntimeError(f"{tool} answered {text}")
            return answer

        client = {"name": "benchmark", "version": "1"}
        request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        yield call


@contextmanager
def _interaction(
    root: Path, path: Path, environment: Environment
) -> Iterator[Callable[[str], None]]:
    with piped(["agda", "--interaction-json"], root, environment) as process:

        def read_to_prompt() -> None:
            reply = b""
            while not reply.endswith(b"JSON> "):
                chunk = process.stdout.read1()
                if not chunk or b'"kind":"Error"' in chunk:
                    raise RuntimeError(f"Agda answered {reply + chunk!r}")
                reply += chunk

        def ask(command: str) -> None:
            process.stdin.write(f'IOTCM "{path}" None Direct ({command})\n'.encode())
            process.stdin.flush()
            read_to_prompt()

        read_to_prompt()
        ask(f'Cmd_load "{path}" []')
        yield ask
