"""A proof search: for each hole of a file, what was found, and the ledger of how."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, Self

from msgspec import Struct, structs

from agentkit.runs.facts import Fact
from agentkit.runs.record import Badge, Record
from agentkit.runs.redaction import Disclosure
from agentkit.terminal import counted

Status = Literal["solved", "open", "conditional", "rejected", "skipped"]
"""`conditional`: its proof uses a lemma that still has a hole. `rejected`: by batch Agda."""
Ending = Literal["found", "exhausted", "time", "probes", "failure"]
Reason = Literal["name", "statement", "dependent", "assumption", "hole", "deprecated"]
REASONS_IN_WORDS: dict[Reason, str] = {
    "name": "was named",
    "statement": "has the statement of",
    "dependent": "rests on the excluded",
    "assumption": "is assumed, or rests on an assumption",
    "hole": "has a hole, or rests on one",
    "deprecated": "is deprecated",
}


class Exclusion(Struct, frozen=True, kw_only=True):
    name: str
    reason: Reason
    because: str
    """The lemma, postulate or hole that it repeats or rests on."""


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    at: float
    """Seconds of search so far."""
    probes: int
    goal: int
    tactic: str
    outcome: str
    text: str = ""
    opens: tuple[int, ...] = ()
    """The goals that this step leaves."""


class Ledger(Struct, frozen=True, kw_only=True):
    ending: Ending | None = None
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """Of agentkit and of the checker. Like `seconds`, without loading and indexing."""
    seconds_apart: float = 0.0
    """Loading and indexing."""
    probes: int = 0
    loads: int = 0
    retrieved: int = 0
    """Lemmas that the index offered from modules that the file does not import."""
    in_scope: int = 0
    proposed: tuple[str, ...] = ()
    excluded: tuple[Exclusion, ...] = ()
    events: tuple[Event, ...] = ()


class Outcome(Struct, frozen=True, kw_only=True):
    """Of one hole."""

    name: str
    line: int
    status: Status
    proof: str | None = None
    """Only if it is solved."""
    imports: tuple[str, ...] = ()
    tactics: tuple[str, ...] = ()
    meaning_open: bool | None = None
    """Its type allows bodies that mean different things. None where that is not known."""
    restates: str | None = None
    """A lemma with the same statement, which the proof uses."""
    reason: str | None = None
    """Why it is not solved."""
    partial: str | None = None
    remaining: tuple[str, ...] = ()
    """The goals of `partial`."""
    lemmas: tuple[str, ...] = ()
    """The most promising for those, each with its type."""
    ledger: Ledger = Ledger()


class ProofRun(Record, frozen=True, kw_only=True, tag="proof"):
    title = "Proof searches"
    subjects = "prove search hammer"

    file: str | None
    toolchain: str = ""
    seconds: float | None = None
    budget_seconds: float | None = None
    budget_probes: int | None = None
    local: bool = False
    exclude: tuple[str, ...] = ()
    control: bool = False
    """Exclusion was off, so a proof might merely repeat a lemma of the library."""
    judgments: int = 0
    """Runs of batch Agda."""
    applied: bool = False
    goals: tuple[Outcome, ...] = ()

    @property
    def solved(self) -> int:
        return sum(each.status == "solved" for each in self.goals)

    @property
    def score(self) -> str:
        return f"{self.solved} of {counted(len(self.goals), 'hole')} solved"

    def headline(self) -> str:
        return f"{self.file or 'a file'}: {self.score}{' (control)' if self.control else ''}"

    def brief_result(self) -> Sequence[str | Badge]:
        return [self.score, *([Badge("control", muted=True)] if self.control else [])]

    def facts(self) -> list[tuple[str, str]]:
        return [(each.status, f"{each.name}, line {each.line}") for each in self.goals]

    def citation_notes(self, sessions: Sequence[str]) -> list[str]:
        return ["control: nothing was excluded"] if self.control else []

    def checkable_facts(self) -> Iterator[Fact]:
        total, ledgers = len(self.goals), [each.ledger for each in self.goals]
        yield Fact(
            key="solved",
            value=self.solved,
            out_of=total,
            phrase="{} hole(s) solved",
            words=("solved filled proved closed",),
            adds_up=True,
        )
        yield Fact(
            key="open",
            value=total - self.solved,
            phrase="{} hole(s) left",
            words=("open unsolved left remain",),
        )
        for key, value in (
            ("probe", sum(each.probes for each in ledgers)),
            ("judgment", self.judgments),
            ("exclusion", sum(len(each.excluded) for each in ledgers)),
        ):
            phrase = f"{{}} {key}(s)"
            yield Fact(key=f"{key}s", value=value, phrase=phrase, words=(key,), adds_up=True)
        yield Fact(
            key="seconds",
            value=sum(each.seconds for each in ledgers),
            unit="seconds",
            phrase="searched for {}",
            words=("searched took",),
            adds_up=True,
        )
        yield Fact(
            key="proved",
            value=frozenset(each.name for each in self.goals if each.status == "solved"),
            phrase="proved {}",
            words=("proved proves solved",),
            needs_subject=False,
            at_least=True,
        )

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "solved": self.solved, "total": len(self.goals)}

    def redacted(self, disclosure: Disclosure) -> Self:
        goals = [_without_content(each, disclosure.quoted) for each in self.goals]
        if disclosure.names:
            return structs.replace(self, goals=tuple(goals))
        nameless = tuple(_without_names(each, number) for number, each in enumerate(goals, 1))
        return structs.replace(self, project=None, file=None, exclude=(), goals=nameless)


def _without_content(goal: Outcome, content: Callable[[str | None], str | None]) -> Outcome:
    events = tuple(structs.replace(e, text=content(e.text) or "") for e in goal.ledger.events)
    return structs.replace(
        goal,
        proof=content(goal.proof),
        reason=content(goal.reason),
        partial=content(goal.partial),
        remaining=tuple(filter(None, map(content, goal.remaining))),
        lemmas=tuple(filter(None, map(content, goal.lemmas))),
        ledger=structs.replace(goal.ledger, events=events),
    )


def _without_names(goal: Outcome, number: int) -> Outcome:
    excluded = tuple(structs.replace(each, name="", because="") for each in goal.ledger.excluded)
    ledger = structs.replace(goal.ledger, proposed=(), excluded=excluded)
    restates = goal.restates and "a lemma"
    return structs.replace(
        goal, name=f"hole {number}", imports=(), restates=restates, ledger=ledger
    )
