"""The Narya tools beside raw Narya: their speed, and their agreement on Narya's own test files."""

import itertools
import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from agentkit.checkers.narya.arguments import flags_asked_for
from agentkit.checkers.narya.imports import read_source
from agentkit.drivers.narya.protocol import OPTION, PROMPT, framed
from agentkit.process.task import Task
from agentkit.server.dispatch import dispatch
from agentkit.server.service import Service
from agentkit.server.tools.narya.access import open_session
from benchmarks.harness import (
    ROOT,
    Result,
    Unavailable,
    duration,
    isolated_environment,
    seconds_of,
    side_by_side,
)
from benchmarks.server import QUESTION_ALLOWANCE, Environment, piped, served

DEFINITIONS = 200
LEMMA = """
def lemma{number} (n : ℕ) : Id ℕ (plus 0 n) n ≔ match n [
| zero. ↦ zero.
| suc. {variable} ↦ suc. (lemma{number} {variable})]
"""
# Narya says one of these for each definition, axiom, notation, section and end of section.
DECLARED = ("I0000", "I0001", "I0002", "I0007", "I0008")


def run(scratch: Path) -> Iterator[Result]:
    if not shutil.which("narya"):
        raise Unavailable("put `narya` on PATH")
    environment = isolated_environment(scratch)
    yield from speed(_repository(ROOT / "examples/paths", scratch, environment), environment)
    if not (checkout := os.environ.get("AGENTKIT_BENCH_NARYA")):
        raise Unavailable("set AGENTKIT_BENCH_NARYA to a checkout of gwaithimirdain/narya")
    yield from agreement(_repository(Path(checkout, "test"), scratch, environment), environment)


def speed(root: Path, environment: Environment) -> Iterator[Result]:
    file, edits = root / "src/long.ny", itertools.count()
    above = "".join(LEMMA.format(number=each, variable="k") for each in range(1, DEFINITIONS))

    def edit() -> None:
        last = LEMMA.format(number=DEFINITIONS, variable=f"k{next(edits)}")
        file.write_text(f'import "nat"\n{above}{last}', "utf-8")

    edit()
    with (
        served(root, environment) as call,
        piped(["narya", OPTION], file.parent, environment) as raw,
    ):
        session = call("narya_start", "ok", file=str(file))["session_id"]

        def sync() -> float:
            edit()
            return seconds_of(partial(call, "narya_sync", "replayed_commands", session_id=session))

        fresh = partial(call, "narya_check_file", "clean", file=str(file))
        plain = partial(_plain, file, (), environment)
        ours, *peers = side_by_side(
            sync, partial(seconds_of, fresh), partial(seconds_of, plain), rounds=21
        )
        for name, theirs in zip(("narya_check_file", "plain narya"), peers, strict=True):
            case = f"narya_sync after an edit to the last of {DEFINITIONS} definitions"
            ratio = f"{theirs / ours:.1f} times as fast"
            peer = f"{name} {duration(theirs)}"
            yield Result(case, duration(ours), peer, ratio, "5", theirs >= 5 * ours)

        def ask(command: str) -> None:
            raw.stdin.write(framed(command).encode() if command else b"")
            raw.stdin.flush()
            while not raw.stdout.readline().endswith(f"{PROMPT}\n".encode()):
                pass

        for command in ("", 'import "long"'):
            ask(command)
        ours, theirs = side_by_side(
            partial(
                seconds_of, partial(call, "narya_synth", "type", session_id=session, term="lemma1")
            ),
            partial(seconds_of, partial(ask, "synth lemma1")),
            rounds=301,
        )
        added, peer = ours - theirs, f"raw Narya {duration(theirs)}"
        is_met = added <= QUESTION_ALLOWANCE
        yield Result(
            "Warm narya_synth", duration(ours), peer, f"+{duration(added)}", "5 ms", is_met
        )


def agreement(root: Path, environment: Environment) -> Iterator[Result]:
    """Each file with no flags, and again with those that its first line asks for."""
    counts, service = Counter[str](), Service(root)
    files = sorted(each for each in root.rglob("*.ny") if each.is_file())
    try:
        for file in files:
            for flags in dict.fromkeys([(), flags_asked_for(read_source(file.read_bytes()))]):
                (root / "agentkit.yaml").write_text(json.dumps({"server": {"narya_flags": flags}}))
                outcome = _compare(service, file, flags, environment)
                counts.update(outcome)
                if not (outcome["verdicts"] and outcome["splits"]):
                    print(f"differs: {file.relative_to(root)} {' '.join(flags)}")
    finally:
        service.close()
    runs = counts["runs"]
    peer = f"plain narya on {len(files)} files; it passes {counts['passed']} of {runs} runs"
    for case, key in (("narya_check_file agrees", "verdicts"), ("Splitting loses none", "splits")):
        yield Result(case, f"{counts[key]} of {runs}", peer, "", "all", counts[key] == runs)


def _compare(
    service: Service, file: Path, flags: tuple[str, ...], environment: Environment
) -> dict[str, int]:
    """A session takes one command at a time, and must declare all that a batch run does."""

    def call(tool: str, **arguments: object) -> dict[str, object]:
        return json.loads(dispatch(service, Task(), tool, arguments).text)

    plain = _plain(file, ("-v", "-source-only", *flags), environment)
    checked = call("narya_check_file", file=str(file))
    started = call("narya_start", file=str(file), source_only=True)
    name = str(started["session_id"])
    steps = open_session(service, name).kept.timeline.steps
    declared = Counter(each.code for step in steps for each in step.reply.messages)
    call("narya_close", session_id=name)
    is_whole = plain.returncode == 0 or b"[E3002]" in plain.stderr
    has_all = all(declared[code] == plain.stderr.count(f"[{code}]".encode()) for code in DECLARED)
    return {
        "runs": 1,
        "passed": plain.returncode == 0,
        "verdicts": (checked["ok"], checked["exit_code"])
        == (not plain.returncode, plain.returncode),
        "splits": started["ok"] == is_whole and (has_all or not is_whole),
    }


def _plain(
    file: Path, flags: tuple[str, ...], environment: Environment
) -> subprocess.CompletedProcess[bytes]:
    words = ["narya", "-no-reformat", *flags, file.name]
    return subprocess.run(words, cwd=file.parent, env=environment, capture_output=True)


def _repository(source: Path, scratch: Path, environment: Environment) -> Path:
    root = shutil.copytree(source, scratch / source.name, ignore_dangling_symlinks=True)
    subprocess.run(["git", "init", "--quiet"], cwd=root, env=environment, check=True)
    return root
