"""How well and how quickly search finds a lemma, in agda-algebras and the standard library."""

import json
import statistics
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from agentkit.search.weights import SHIPPED, Weights
from benchmarks.harness import (
    Result,
    duration,
    isolated_environment,
    seconds_of,
    side_by_side,
)
from benchmarks.index import checked_library
from benchmarks.search_queries import NAMES, PATTERNS, WORDS
from benchmarks.server import served

Environment = dict[str, str]
SKIPPED = ("--skip", "Legacy")
BARREL = "src/Setoid.lagda.md"


def run(scratch: Path) -> Iterator[Result]:
    environment = isolated_environment(scratch)
    library = checked_library(scratch, environment)
    yield refit(library, environment)
    yield from quality(library, environment)
    yield from process_speed(library, environment)
    yield from server_speed(library, environment)


def refit(root: Path, environment: Environment) -> Result:
    """After a change to the ranker's features, ship the weights that this prints."""
    measured = _json(root, environment, "bench", "retrieval", "--library", "standard-library-2.3")
    fitted = msgspec.convert(measured["fitted"], Weights)
    gap = float(abs(fitted.vector() - SHIPPED.vector()).max())
    ours, peer = str(msgspec.structs.astuple(fitted)), "the shipped weights"
    return Result(
        "weights fitted on the standard library", ours, peer, f"±{gap:.2f}", "±0.2", gap <= 0.2
    )


def quality(root: Path, environment: Environment) -> Iterator[Result]:
    measured = _json(root, environment, "bench", "retrieval", *SKIPPED)
    methods = {each["name"]: each for each in measured["methods"]}
    ours, bm25 = methods["ranker"], methods["BM25"]
    recall, lead = ours["recall"]["mean"], bm25["ranker_lead"]["mean"]
    yield Result(
        case=f"recall at 10, {measured['queries']} lemmas",
        ours=f"{recall:.3f}",
        peer=f"BM25 {bm25['recall']['mean']:.3f}",
        ratio=f"{lead:+.3f}",
        target="0.62, and +0.25",
        met=recall >= 0.62 and lead >= 0.25,
    )
    yield _share("the same, from other files", ours["other_files"], bm25["other_files"], 0.57)
    words = measured["plain_words"]
    case = f"plain words, hit at 10, {words['queries']} comments"
    yield _share(case, words["hits"]["mean"], words["bm25"]["mean"], 0.43)

    def finds(wanted: str, *query: str) -> bool:
        hits = _json(root, environment, "search", *query).get("results", ())
        return any(each["name"] == wanted for each in hits)

    missed = [text for text, wanted in PATTERNS if not finds(wanted, f"--type={text}")]
    by_words = statistics.mean(finds(wanted, "--", text) for text, wanted in PATTERNS)
    case = f"{len(PATTERNS)} patterns, in the top ten" + "".join(f"; not `{e}`" for e in missed)
    yield _share(case, 1 - len(missed) / len(PATTERNS), by_words, 0.85)


def process_speed(root: Path, environment: Environment) -> Iterator[Result]:
    def timing(*arguments: str) -> Any:
        command = ["agentkit", *arguments]
        options: Any = {"cwd": root, "env": environment, "check": True, "capture_output": True}
        return partial(seconds_of, partial(subprocess.run, command, **options))

    queries = {
        "words": [WORDS[0]],
        "name": ["--name", NAMES[0]],
        "pattern": ["--type", "_ + _ ≡ _ + _"],
    }
    timings = [timing("search", *each) for each in queries.values()]
    version, *searches = side_by_side(timing("--version"), *timings, rounds=7)
    for kind, seconds in zip(queries, searches, strict=True):
        yield Result(
            case=f"`agentkit search` by {kind}, whole process",
            ours=duration(seconds),
            peer=f"--version {duration(version)}",
            ratio=f"{seconds / version:.1f}×",
            target="3×, or 0.5 s",
            met=seconds <= max(3 * version, 0.5),
        )


def server_speed(root: Path, environment: Environment) -> Iterator[Result]:
    queries = [{"type": text} for text, _ in PATTERNS]
    queries += [{"query": text} for text in WORDS] + [{"name": text} for text in NAMES]
    with served(root, environment) as call:
        searches = [partial(call, "search", "elapsedMs", **each) for each in queries]
        exports = partial(call, "exports_of", "exports", filePath=BARREL)
        for warming in (*searches, exports):
            warming()
        ours = statistics.quantiles([seconds_of(each) for each in searches * 3], n=20)[-1]
        peer = statistics.median(seconds_of(exports) for _ in range(3))
    yield Result(
        case=f"warm `search`, p95 of {len(queries)} queries",
        ours=duration(ours),
        peer=f"warm exports_of on Setoid {duration(peer)}",
        ratio=f"{peer / ours:.0f}× as fast",
        target="50 ms, and 100×",
        met=ours <= 0.05 and peer >= 100 * ours,
    )


def _share(case: str, ours: float, bm25: float, target: float) -> Result:
    peer, lead = f"BM25 {bm25:.3f}", f"{ours - bm25:+.3f}"
    return Result(case, f"{ours:.3f}", peer, lead, str(target), ours >= target)


def _json(root: Path, environment: Environment, *arguments: str) -> Any:
    """An error's too, since a pattern that is refused counts as a miss."""
    at = 2 if arguments[0] == "bench" else 1
    command = ["agentkit", *arguments[:at], "--json", *arguments[at:]]
    return json.loads(
        subprocess.run(command, cwd=root, env=environment, capture_output=True).stdout
    )
