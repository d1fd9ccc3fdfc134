"""The facts of all the runs that a report cites."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

from msgspec import structs

from agentkit.runs.calls import CallsRun
from agentkit.runs.facts import Fact
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt


@dataclass(frozen=True)
class RunFact:
    """A fact, and the runs that show it."""

    kind: str
    runs: tuple[str, ...]
    fact: Fact
    is_final: bool = True
    """False if a later run supersedes its own."""
    is_summed: bool = False
    """It is one run's share of a sum."""
    counts_runs: bool = False
    """It counts the cited runs, of which some may not be the author's."""

    @property
    def identifier(self) -> str:
        """Where a link to it leads, under `runs/`."""
        is_of_one = len(self.runs) == 1 and not self.counts_runs
        return f"{self.runs[0]}.json#{self.fact.key}" if is_of_one else f"#{self.fact.key}"

    @cached_property
    def groups(self) -> list[frozenset[str]]:
        groups = [stems(group) for group in self.fact.words]
        return [group | stems(self.fact.loose_words) for group in groups[:1]] + groups[1:]

    @property
    def is_number(self) -> bool:
        return isinstance(self.fact.value, int | float)

    @property
    def number(self) -> float:
        return self.fact.value if isinstance(self.fact.value, int | float) else 0

    def holds_of(self, name: str) -> bool:
        """A report may give only the end of a qualified name."""
        names = self.fact.value if isinstance(self.fact.value, frozenset) else ()
        return any(f".{each}".lower().endswith(f".{name.lower()}") for each in names)

    def as_whole(self) -> Self:
        """The 55 of "47 of 55"."""
        value, key = self.fact.out_of or 0, f"{self.fact.key}.whole"
        return replace(self, fact=Fact(key=key, value=value, phrase=self.fact.describe()))


def stem(word: str) -> str:
    """The same for a noun's singular, plural and possessive."""
    return word.removesuffix("'s").removesuffix("s")


@cache
def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.lower().split()))


def list_facts(runs: Sequence[Run]) -> list[RunFact]:
    """Each run's own, oldest run first, and then those of several runs together."""
    by_kind: dict[str, list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.started):
        by_kind[run.kind].append(run)
    listed: list[RunFact] = []
    for kind, alike in by_kind.items():
        # Of receipts, the final one is the last of the project's first gate.
        primary = [e for e in alike if isinstance(e, Receipt) and e.acceptance and e.primary]
        final = (primary or alike)[-1]
        own: list[RunFact] = []
        for run in alike:
            is_final, are_several = not run.supersedes or run is final, len(alike) > 1
            for fact in run.checkable_facts():
                own.append(RunFact(kind, (run.id,), fact, is_final, fact.adds_up and are_several))
        listed += (*own, *_sums(own, tuple(run.id for run in alike)))
    return [*listed, *_gate_tallies(runs)]


def _sums(listed: Sequence[RunFact], runs: tuple[str, ...]) -> Iterator[RunFact]:
    by_key: dict[str, list[RunFact]] = defaultdict(list)
    for each in (each for each in listed if each.is_summed):
        by_key[each.fact.key].append(each)
    for shares in by_key.values():
        fact = structs.replace(
            shares[0].fact,
            value=sum(each.number for each in shares),
            at_least=any(each.fact.at_least for each in shares),
            is_detail=all(each.fact.is_detail for each in shares),
        )
        yield RunFact(shares[0].kind, runs, fact)


def _gate_tallies(runs: Sequence[Run]) -> Iterator[RunFact]:
    receipts = [run for run in runs if isinstance(run, Receipt)]
    green = sum(receipt.verdict == "green" for receipt in receipts)
    # The gate's command leaves no receipt when it is typed into the shell.
    ran_in_the_shell = any(isinstance(run, CallsRun) and run.checker_runs for run in runs)
    tallies = (
        ("runs", len(receipts), "{} run(s)", ()),
        ("green", green, "{} green run(s)", ("passed green succeeded",)),
        ("failed", len(receipts) - green, "{} failed run(s)", ("failed red",)),
    )
    for key, number, phrase, outcome in tallies if receipts else ():
        fact = Fact(
            key=f"gate.{key}",
            value=number,
            phrase=f"{phrase} of the gate",
            words=("time run", *outcome),
            at_least=ran_in_the_shell or key == "failed",
            is_detail=key != "runs",
        )
        yield RunFact("gate", tuple(each.id for each in receipts), fact, counts_runs=True)
