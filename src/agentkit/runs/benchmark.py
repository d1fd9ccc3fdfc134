"""A benchmark or proof-search run, imported from its `report.json` under its own ID."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

from msgspec import Struct, structs

from agentkit.runs.facts import Fact
from agentkit.runs.record import Badge, Record
from agentkit.runs.redaction import Disclosure, scrub

_SOLVED = "solved solve scored"


class Retrieval(Struct, frozen=True, kw_only=True):
    """What a proof search looked up for one obligation. None stands for "not reported"."""

    queries: int | None = None
    truncated: int | None = None
    hits: int | None = None
    """Summed over the obligation's goals, so one lemma may count several times."""
    in_scope: int | None = None
    excluded: int | None = None
    non_function: int | None = None
    lane_rejected: int | None = None
    proposed: int | None = None
    excluded_names: tuple[str, ...] = ()
    proposed_names: tuple[str, ...] = ()


class Attempt(Struct, frozen=True, kw_only=True):
    """One obligation's result."""

    obligation: str
    tier: str
    solved: bool
    status: str
    """`solved`, or why not: `restated`, `exhausted`, `failed gate: holes` and so on."""
    seconds: float | None = None
    tool_calls: dict[str, int] = {}
    probes: int | None = None
    retrieval: Retrieval | None = None
    stratum: str | None = None


class Tier(Struct, frozen=True, kw_only=True):
    solved: int
    total: int


class BenchmarkRun(Record, frozen=True, kw_only=True, tag="benchmark"):
    title = "Benchmarks"
    imported = True
    searchable = True
    subjects = "benchmark solver"

    harness: Literal["agent-bench", "proof-search"]
    control: bool = False
    """Retrieval was allowed to see the target, so the results are no measure of the search."""
    configuration: dict[str, str] = {}
    attempts: tuple[Attempt, ...] = ()

    @property
    def tiers(self) -> dict[str, Tier]:
        """Counted from the attempts, never copied from the report's own totals."""
        solved: dict[str, list[bool]] = {}
        for attempt in self.attempts:
            solved.setdefault(attempt.tier, []).append(attempt.solved)
        return {tier: Tier(solved=sum(each), total=len(each)) for tier, each in solved.items()}

    @property
    def solved(self) -> int:
        return sum(attempt.solved for attempt in self.attempts)

    def headline(self) -> str:
        text = f"{self.harness}, {self.solved} of {len(self.attempts)} solved"
        return f"{text} (control)" if self.control else text

    def brief_result(self) -> list[str | Badge]:
        score = f"{self.solved:,} of {len(self.attempts):,} solved"
        return [score, Badge("control")] if self.control else [score]

    def facts(self) -> list[tuple[str, str]]:
        return [(name, f"{tier.solved} of {tier.total}") for name, tier in self.tiers.items()]

    def checkable_facts(self) -> Iterator[Fact]:
        total = len(self.attempts)
        yield Fact(key="obligations", value=total, phrase="{} obligation(s)", words=("obligation",))
        yield from _results(self.attempts)
        for field in ("tier", "stratum"):
            for name in dict.fromkeys(filter(None, (getattr(a, field) for a in self.attempts))):
                group = [each for each in self.attempts if getattr(each, field) == name]
                yield from _results(group, f"{field}.{name}.", name)
        if total:
            share, words = 100 * self.solved / total, ("percent", _SOLVED)
            yield Fact(
                key="percent",
                value=share,
                phrase="{}% solved",
                unit="amount",
                words=words,
                needs_subject=False,
            )

    def describe(self) -> dict[str, Any]:
        tiers = {name: structs.asdict(tier) for name, tier in self.tiers.items()}
        return {**super().describe(), "tiers": tiers}

    def redacted(self, disclosure: Disclosure) -> Self:
        if disclosure.names:
            scrubbed = {key: scrub(value) for key, value in self.configuration.items()}
            return structs.replace(self, configuration=scrubbed)
        attempts = tuple(
            structs.replace(
                attempt,
                obligation=f"obligation {number}",
                stratum=None,
                retrieval=attempt.retrieval
                and structs.replace(attempt.retrieval, excluded_names=(), proposed_names=()),
            )
            for number, attempt in enumerate(self.attempts, 1)
        )
        return structs.replace(self, project=None, configuration={}, attempts=attempts)


def _results(attempts: Sequence[Attempt], prefix: str = "", group: str = "") -> Iterator[Fact]:
    """Of all the attempts, or of the tier or stratum of that name."""
    solved = sum(each.solved for each in attempts)
    restated = sum(each.status == "restated" for each in attempts)
    for key, number, words in (
        ("solved", solved, _SOLVED),
        ("unsolved", len(attempts) - solved, "unsolved"),
        ("restated", restated, "restated restatement"),
    ):
        yield Fact(
            key=prefix + key,
            value=number,
            out_of=len(attempts),
            phrase=f"{{}} {key} in `{group}`" if group else f"{{}} {key}",
            words=(words, group.replace(" ", "-")) if group else (words,),
            needs_subject=False,
            is_detail=bool(group) and key != "solved",
        )
