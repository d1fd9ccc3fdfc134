"""A run of `agentkit bench`, or one of agda-native-air's, imported under its own ID."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Self

from msgspec import Struct, structs

from agentkit.runs.facts import Fact
from agentkit.runs.record import Badge, Finding, Record
from agentkit.runs.redaction import Disclosure, scrub

Arm = Literal["server", "shell", "both"]
"""The tools that an agent is offered."""

TIERS = ("routine", "compositional", "non-obvious")
"""From the easiest. A suite may have others."""

_NAMED_STRATUM = re.compile(r"the stratum .*(?=;)", re.DOTALL)
_SOLVED = "solved solve scored"
_IN_ALL = "all total altogether"
"""Without one of these, a time or a cost may be one attempt's."""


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


class Step(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One line of an attempt's replay: an agent's call, or an entry of a search's ledger."""

    at: float | None = None
    """Seconds after the attempt began."""
    seconds: float | None = None
    action: str
    """The tool or the tactic."""
    outcome: str
    detail: str | None = None
    """What was asked. This and the result may quote the source, so keep them short."""
    result: str | None = None


class Attempt(Struct, frozen=True, kw_only=True):
    """One obligation's result."""

    obligation: str
    tier: str
    solved: bool
    status: str
    """`solved`, or why not: `restated`, `anomaly`, `exhausted`, `failed gate: holes` and so on."""
    seconds: float | None = None
    """The solver's, without the judge's."""
    tool_calls: dict[str, int] = {}
    probes: int | None = None
    retrieval: Retrieval | None = None
    stratum: str | None = None
    gate: str | None = None
    """The first of the judge's gates that failed."""
    reason: str | None = None
    """What failed the gate, what was restated, or what the anomaly was."""
    ending: str | None = None
    """Why the solver stopped, in its own word."""
    search_seconds: float | None = None
    """The part of `seconds` that was no loading."""
    judge_seconds: float | None = None
    turns: int | None = None
    cost_usd: float | None = None
    original_in_view: bool | None = None
    """Whether the solver could read the library's own proof. It changes no verdict."""
    digest: str | None = None
    """Of the obligation's text, which tells whether two runs were asked the same."""
    patch: str | None = None
    """From the obligation to the final file, which is stored whole beside the run."""
    steps: tuple[Step, ...] = ()
    scripted: bool = False

    @property
    def restated(self) -> bool:
        return self.status == "restated"

    @property
    def time_taken(self) -> float | None:
        """Some harnesses time only the search."""
        return self.search_seconds if self.seconds is None else self.seconds

    @property
    def is_anomaly(self) -> bool:
        """Nothing was measured, so it is no failure to prove."""
        return self.status == "anomaly"


class Tier(Struct, frozen=True, kw_only=True):
    solved: int
    total: int


class BenchmarkRun(Record, frozen=True, kw_only=True, tag="benchmark"):
    title = "Benchmarks"
    imported = True
    searchable = True
    subjects = "benchmark solver"

    harness: Literal["agent-bench", "proof-search", "auto-floor", "agentkit"]
    control: bool = False
    """The solver was allowed to see the original, so the results are no measure of it."""
    configuration: dict[str, str] = {}
    attempts: tuple[Attempt, ...] = ()
    solver: str | None = None
    arm: Arm | None = None
    suite: str | None = None
    """Its folder's name."""
    suite_digest: str | None = None
    corpus_digest: str | None = None
    commit: str | None = None
    toolchain: str | None = None
    computed_tiers: bool = False
    """Rules on the gold proofs gave the tiers, and no person did."""
    seconds: float | None = None

    @property
    def tiers(self) -> dict[str, Tier]:
        """Counted from the attempts, never copied from the report's own totals."""
        return _counted((each.tier, each) for each in self.attempts)

    @property
    def strata(self) -> dict[str, Tier]:
        return _counted((each.stratum, each) for each in self.attempts if each.stratum)

    @property
    def anomalies(self) -> int:
        return sum(each.is_anomaly for each in self.attempts)

    @property
    def cost_usd(self) -> float | None:
        costs = [each.cost_usd for each in self.attempts if each.cost_usd is not None]
        return sum(costs) if costs else None

    @property
    def cost_is_partial(self) -> bool:
        """A client that is stopped from outside may never tell its cost."""
        return any(each.turns and each.cost_usd is None for each in self.attempts)

    @property
    def solved(self) -> int:
        return sum(attempt.solved for attempt in self.attempts)

    @property
    def solved_with_original_in_view(self) -> int | None:
        """None where no attempt says."""
        known = [each for each in self.attempts if each.original_in_view is not None]
        return sum(bool(each.solved and each.original_in_view) for each in known) if known else None

    def headline(self) -> str:
        text = f"{self.solver or self.harness}, {self.solved} of {len(self.attempts)} solved"
        if self.solver and self.anomalies:
            text += f", {self.anomalies} not measured"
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
        yield from self._effort_facts()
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

    def _effort_facts(self) -> Iterator[Fact]:
        def total(values: Iterable[float | None]) -> float | None:
            known = [each for each in values if each is not None]
            return sum(known) if known else None

        turns = total(each.turns for each in self.attempts)
        calls = total(sum(each.tool_calls.values()) for each in self.attempts if each.tool_calls)
        in_view = self.solved_with_original_in_view
        for key, value, phrase, words in (
            ("anomalies", self.anomalies, "{} not measured", ("anomaly anomalies unmeasured",)),
            ("in_view", in_view, "{} solved with the original in view", (_SOLVED, "view")),
            ("turns", turns, "{} turn(s) in all", ("turn", _IN_ALL)),
            ("tool_calls", calls, "{} tool call(s) in all", ("call", _IN_ALL)),
        ):
            if value is not None:
                yield Fact(key=key, value=value, phrase=phrase, words=words)
        if self.cost_usd is not None:
            yield Fact(
                key="cost",
                value=self.cost_usd,
                phrase="{} USD",
                unit="amount",
                words=("usd dollar cost", _IN_ALL),
                at_least=self.cost_is_partial,
            )
        if self.seconds is not None:
            words = ("took ran", _IN_ALL)
            yield Fact(key="seconds", value=self.seconds, phrase="{}", unit="seconds", words=words)

    def describe(self) -> dict[str, Any]:
        tiers = {name: structs.asdict(tier) for name, tier in self.tiers.items()}
        strata = {name: structs.asdict(each) for name, each in self.strata.items()}
        return {**super().describe(), "tiers": tiers, "strata": strata}

    def redacted(self, disclosure: Disclosure) -> Self:
        attempts = tuple(
            _redacted(attempt, number, disclosure)
            for number, attempt in enumerate(self.attempts, 1)
        )
        if disclosure.names:
            scrubbed = {key: scrub(value) for key, value in self.configuration.items()}
            return structs.replace(self, configuration=scrubbed, attempts=attempts)
        findings = tuple(map(_without_stratum, self.findings))
        return structs.replace(
            self, project=None, suite=None, configuration={}, attempts=attempts, findings=findings
        )


def _redacted(attempt: Attempt, number: int, disclosure: Disclosure) -> Attempt:
    content = disclosure.quoted
    steps = tuple(
        structs.replace(each, detail=content(each.detail), result=content(each.result))
        for each in attempt.steps
    )
    attempt = structs.replace(
        attempt, reason=content(attempt.reason), patch=content(attempt.patch), steps=steps
    )
    if disclosure.names:
        return attempt
    retrieval = attempt.retrieval
    return structs.replace(
        attempt,
        obligation=f"obligation {number}",
        stratum=None,
        retrieval=retrieval and structs.replace(retrieval, excluded_names=(), proposed_names=()),
    )


def _without_stratum(finding: Finding) -> Finding:
    """A stratum is named after a library or a module."""
    return structs.replace(finding, message=_NAMED_STRATUM.sub("a stratum", finding.message))


def _counted(attempts: Iterable[tuple[str, Attempt]]) -> dict[str, Tier]:
    solved: dict[str, list[bool]] = {}
    for group, attempt in attempts:
        solved.setdefault(group, []).append(attempt.solved)
    return {group: Tier(solved=sum(each), total=len(each)) for group, each in solved.items()}


def _results(attempts: Sequence[Attempt], prefix: str = "", group: str = "") -> Iterator[Fact]:
    """Of all the attempts, or of the tier or stratum of that name."""
    solved = sum(each.solved for each in attempts)
    restated = sum(each.restated for each in attempts)
    for key, number, words in (
        ("solved", solved, _SOLVED),
        ("unsolved", sum(not (each.solved or each.is_anomaly) for each in attempts), "unsolved"),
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
