"""How many false figures `report check` refuses: `python -m benchmarks.figures FOLDER`.

The folder holds true reports. In each, `{{12}}` marks a figure that a log could show, and
`{{green|red}}` an outcome with its opposite. A last comment describes a log to construct:

    <!-- constructed
    calls: {check_file: [2.4, 3.1 rejected, 2.8 x5]}   # seconds, then an outcome or a repeat
    gates: [{seconds: 51, files: 81, gigabytes: 3.6}]  # and `verdict`, which is green by default
    -->

Each mark is made false in turn, by rules that know nothing of the checker's.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.quantities import NUMBER_WORDS
from agentkit.reports.claims.reading import read_claims
from agentkit.reports.document import Report, read_report
from agentkit.reports.results import Claim
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Coverage, Receipt

SOURCES = "5" * 64
STARTED = datetime(2026, 12, 1, tzinfo=UTC)
MARK = re.compile(r"\{\{([^|}]*)(?:\|([^}]*))?\}\}")
LOG = re.compile(r"<!-- constructed\n(.*?)-->", re.DOTALL)
CALL = re.compile(r"([\d.]+)(?: ([a-z]{2,}))?(?: x(\d+))?")
UNIT = re.compile(r"(?:[\s\d.,}{–-]|to\b|and\b)*(?:ms|s|sec\w*|millisec\w*|min\w*|[GM]i?B)\b")
NUMBERS = tuple(NUMBER_WORDS)[:20]
REPEATS = {"once": 1, "twice": 2}
PLACEHOLDER = "\N{OBJECT REPLACEMENT CHARACTER}"
VERDICTS = {"contradicted": "refused", "unverified": "flagged", "supported": "confirmed"}


def constructed_runs(log: dict[str, Any]) -> Iterator[Run]:
    entries = [
        (tool, CALL.fullmatch(str(each)))
        for tool, listed in log["calls"].items()
        for each in listed
    ]
    calls = tuple(
        Call(key="", tool=tool, seconds=float(entry[1]), outcome=entry[2] or "ok")
        for tool, entry in entries
        for _ in range(int(entry[3] or 1))
    )
    yield CallsRun(id="calls", started=STARTED, scripted=True, log=calls)
    for number, gate in enumerate(log.get("gates", ())):
        files, verdict = gate.get("files", 100), gate.get("verdict", "green")
        yield Receipt(
            id=f"gate-{number}",
            started=STARTED + timedelta(hours=number),
            scripted=True,
            acceptance=True,
            command="make check",
            sources=SOURCES,
            verdict=verdict,
            exit_code=0 if verdict == "green" else 2,
            seconds=gate.get("seconds", 100),
            peak_memory_bytes=int(gate.get("gigabytes", 2) * 2**30),
            coverage=Coverage(checked=files, total=files),
        )


def falsifications(mark: re.Match[str], chance: random.Random) -> Iterator[str]:
    """A measurement goes down and up by a factor. A count moves by one, and by a factor."""
    true, opposite = mark[1].lower(), mark[2]
    if opposite is not None:
        yield opposite
        return
    spelt = NUMBERS.index(true) if true in NUMBERS else REPEATS.get(true)
    value = float(true.replace(",", "")) if spelt is None else spelt
    decimals = len(true.partition(".")[2])
    scaled = [value * chance.uniform(0.3, 2 / 3), value * chance.uniform(1.5, 3)]
    if not UNIT.match(mark.string, mark.end()):
        scaled = [value + chance.choice((-1, 1)), chance.choice(scaled)]
    for number in sorted({round(each, decimals) for each in scaled} - {0, value}):
        text = f"{number:.{decimals}f}"
        if spelt is not None and number < len(NUMBERS):
            text = NUMBERS[int(number)]
        if true in REPEATS:
            text = {1: "once", 2: "twice"}.get(int(number), f"{text} times")
        yield text


def report_of(text: str) -> Report:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".md") as file:
        file.write(text)
        file.flush()
        return read_report(Path(file.name))


def claims_of(text: str, runs: Sequence[Run]) -> list[Claim]:
    in_header, in_prose = read_claims(report_of(text), Facts(runs, lambda: SOURCES))
    return [*in_header, *in_prose]


def rewritten(mark: re.Match[str], words: str) -> str:
    text = mark.string[: mark.start()] + words + mark.string[mark.end() :]
    return MARK.sub(r"\1", text)


def place_of(mark: re.Match[str]) -> tuple[int, int]:
    blocks = report_of(rewritten(mark, PLACEHOLDER)).blocks
    block = next(block for block in blocks if PLACEHOLDER in block.text)
    return block.index, block.text.index(PLACEHOLDER)


def claims_at(place: tuple[int, int], words: str, claims: Sequence[Claim]) -> list[Claim]:
    block, start = place
    here = (claim for claim in claims if claim.place.block == block)
    return [
        each for each in here if each.place.start < start + len(words) and start < each.place.end
    ]


def verdict_of(claims: Sequence[Claim]) -> str:
    statuses = {claim.status for claim in claims}
    return next((word for status, word in VERDICTS.items() if status in statuses), "unread")


def trials(path: Path, seed: int) -> Iterator[tuple[str, str, str]]:
    """For each: the kind of text, the verdict on it, and its words."""
    text, log, _ = LOG.split(path.read_text(encoding="utf-8"))
    runs = list(constructed_runs(yaml.safe_load(log)))
    chance = random.Random(f"{seed} {path.name}")
    of_the_truth = claims_of(MARK.sub(r"\1", text), runs)
    unmarked = list(of_the_truth)
    for mark in MARK.finditer(text):
        place = place_of(mark)
        claims = claims_at(place, mark[1], of_the_truth)
        unmarked = [claim for claim in unmarked if claim not in claims]
        where = (
            "header" if mark.start() < text.index("\n\n", text.index("Tools called")) else "prose"
        )
        yield f"true, {where}", verdict_of(claims), _excerpt(mark, mark[1])
        for false in falsifications(mark, chance):
            claims = claims_at(place, false, claims_of(rewritten(mark, false), runs))
            yield f"false, {where}", verdict_of(claims), _excerpt(mark, f"{mark[1]}→{false}")
    for claim in unmarked:
        yield "true, unmarked", verdict_of([claim]), claim.text


def _excerpt(mark: re.Match[str], words: str) -> str:
    before, after = rewritten(mark, PLACEHOLDER).split(PLACEHOLDER)
    return " ".join(f"{before[-60:]}«{words}»{after[:30]}".split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="list what was judged wrongly")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {}
    for path in sorted(options.folder.glob("*.md")):
        for kind, verdict, words in trials(path, options.seed):
            counts.setdefault(kind, Counter())[verdict] += 1
            if options.misses and verdict != ("refused" if "false" in kind else "confirmed"):
                print(f"{path.stem}: {kind}, {verdict}: {words}")
    columns = (*VERDICTS.values(), "unread")
    print("| Text |", " | ".join(columns), "|\n" + "|---" * 5 + "|")
    for kind, count in sorted(counts.items()):
        print(f"| {count.total()} {kind} |", " | ".join(str(count[each]) for each in columns), "|")


if __name__ == "__main__":
    main()
