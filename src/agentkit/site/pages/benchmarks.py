"""What a benchmark's page shows, and a page for each attempt that left something to see."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from markupsafe import Markup

from agentkit.runs.benchmark import TIERS, Attempt, BenchmarkRun
from agentkit.site.page import address, slug
from agentkit.site.pages import charts
from agentkit.site.pages.content import laid_out
from agentkit.site.pages.kit import Kit

_TONES = {"solved": "good", "restated": "caution", "anomaly": "other"}


class Group(NamedTuple):
    """A tier or a stratum."""

    name: str
    total: int
    statuses: Mapping[str, int]
    bar: Markup


def benchmark_values(run: BenchmarkRun) -> dict[str, Any]:
    hrefs = [name and address(name) for name in _page_names(run)]
    solves = [
        charts.Solve(seconds, each.obligation, href)
        for each, href in zip(run.attempts, hrefs, strict=True)
        if each.solved and (seconds := each.time_taken) is not None
    ]
    tiers = _groups(run, "tier")
    return {
        "tiers": [(each.name, run.tiers[each.name], each.bar) for each in tiers],
        "groups": {"tier": tiers, "stratum": _groups(run, "stratum")},
        "statuses": Counter(attempt.status for attempt in run.attempts).most_common(),
        "ledger": [attempt for attempt in run.attempts if attempt.retrieval],
        "attempts": list(zip(run.attempts, hrefs, strict=True)),
        "plot": charts.solves_by_time(solves, len(run.attempts)) if solves else None,
        "untimed": run.solved - len(solves),
        "tones": _TONES,
    }


def add_attempts(kit: Kit, run: BenchmarkRun) -> None:
    pages = [(name, a) for name, a in zip(_page_names(run), run.attempts, strict=True) if name]
    links = [None, *((each.obligation, address(name)) for name, each in pages), None]
    is_withheld = not any(map(_quotes_source, run.attempts))
    for position, (name, attempt) in enumerate(pages):
        kit.add(
            "attempt",
            name,
            f"{attempt.obligation} in {run.id}",
            kit.record.run_path(run.id),
            run=run,
            attempt=attempt,
            neighbours={"Previous": links[position], "Next": links[position + 2]},
            is_withheld=is_withheld,
            laid_out=laid_out,
            tones=_TONES,
        )


def _quotes_source(attempt: Attempt) -> bool:
    return bool(attempt.patch or attempt.reason or any(s.detail or s.result for s in attempt.steps))


def _page_names(run: BenchmarkRun) -> list[str | None]:
    """Numbered, since an obligation's name may be private, or may repeat."""
    return [
        f"attempts/{slug(run.id)}/{number}"
        if run.harness == "agentkit" or each.steps or each.reason
        else None
        for number, each in enumerate(run.attempts, 1)
    ]


def _groups(run: BenchmarkRun, field: str) -> list[Group]:
    members: dict[str, list[Attempt]] = {}
    for attempt in run.attempts:
        if (name := getattr(attempt, field)) is not None:
            members.setdefault(name, []).append(attempt)
    longest = max(map(len, members.values()), default=0)
    in_order = [*(name for name in TIERS if name in members), *sorted(members.keys() - set(TIERS))]
    return [_group(name, members[name], longest) for name in in_order]


def _group(name: str, attempts: list[Attempt], longest: int) -> Group:
    statuses = Counter(each.status for each in attempts)
    parts = [charts.Part(status, statuses[status], tone) for status, tone in _TONES.items()]
    rest = charts.Part("not solved", len(attempts) - sum(part.size for part in parts), "rest")
    return Group(name, len(attempts), statuses, charts.bar([*parts, rest], longest))
