"""A review: what changed mathematically between two states of a library."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, Self, get_args

from msgspec import Struct, structs

from agentkit.runs.facts import Fact
from agentkit.runs.record import Badge, Record
from agentkit.runs.redaction import Disclosure, scrub
from agentkit.terminal import counted, tally

# Those that need a person come first, and the gravest first of all.
ChangeKind = Literal[
    "assumption", "statement", "meaning", "removed", "options", "gate", "added", "moved", "proof"
]
CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
_HARMLESS = ("added", "moved", "proof")

_CHANGED = "changed change altered weakened modified"
_DECLARATION = "declaration lemma theorem definition statement"
_IN_PROSE: dict[ChangeKind, tuple[str, tuple[str, ...]]] = {
    "assumption": ("{} declaration(s) with a new assumption", ("assumption", "new added")),
    "statement": ("{} statement(s) changed", ("statement", _CHANGED)),
    "meaning": ("{} meaning(s) changed", ("meaning", _CHANGED)),
    "removed": ("{} declaration(s) removed", ("removed deleted", _DECLARATION)),
    "options": ("{} change(s) of options", ("option flag", _CHANGED)),
    "gate": ("{} change(s) to the gate", ("recipe", _CHANGED)),
    "added": ("{} declaration(s) added", ("added new", "declaration")),
    "moved": ("{} declaration(s) moved", ("moved renamed", _DECLARATION)),
    "proof": ("{} proof(s) changed", ("proof", _CHANGED)),
}


class Change(Struct, frozen=True, kw_only=True):
    name: str
    kind: ChangeKind
    file: str | None = None
    line: int | None = None
    """At the head; for what was removed, at the base."""
    before: str | None = None
    after: str | None = None
    because: tuple[str, ...] = ()
    """For `meaning`, the names that lead down to the nearest cause; for `assumption`, the new
    ones; otherwise whatever `before` and `after` do not show."""
    causes: tuple[str, ...] = ()
    """For `meaning`, every changed definition that it rests on; for `assumption`, each in words."""
    parameters: tuple[str, ...] = ()
    """The hypotheses of its enclosing modules."""

    @property
    def needs_a_person(self) -> bool:
        return self.kind not in _HARMLESS


class ReviewRun(Record, frozen=True, kw_only=True, tag="review"):
    title = "Reviews"
    searchable = True
    subjects = "review"
    supersedes = True

    base: str | None
    head: str | None = None
    """A commit, or None for the working tree."""
    sources: str | None = None
    """The digest of the head's sources, as a receipt has it."""
    toolchain: str = ""
    seconds: float | None = None
    changes: tuple[Change, ...] = ()
    unknown: tuple[str, ...] = ()
    """Modules that could not be indexed on one side or both."""

    @property
    def concerns(self) -> int:
        """How many changes and modules need a person."""
        return sum(each.needs_a_person for each in self.changes) + len(self.unknown)

    @property
    def counts(self) -> dict[str, int]:
        kinds = Counter(each.kind for each in self.changes)
        return {**{kind: kinds[kind] for kind in CHANGE_KINDS}, "unknown": len(self.unknown)}

    def headline(self) -> str:
        if self.concerns:
            verb = "needs" if self.concerns == 1 else "need"
            return f"{counted(self.concerns, 'change')} {verb} a person: {tally(self.counts)}"
        return f"nothing needs a person: {tally(self.counts) or 'no change'}"

    def brief_result(self) -> Sequence[str | Badge]:
        summary = tally(self.counts) or "no change"
        return [Badge("needs a person"), summary] if self.concerns else [summary]

    def facts(self) -> list[tuple[str, str]]:
        sides = [("base", self.base or "-"), ("head", self.head or "the working tree")]
        flagged = [(each.kind, each.name) for each in self.changes if each.needs_a_person]
        return [*sides, *flagged, *(("unknown", module) for module in self.unknown)]

    def checkable_facts(self) -> Iterator[Fact]:
        counts = self.counts
        for kind, (phrase, words) in _IN_PROSE.items():
            yield Fact(
                key=kind,
                value=counts[kind],
                phrase=phrase,
                words=words,
                needs_subject=kind in ("added", "proof", "options", "gate"),
                at_least=bool(self.unknown),
            )
        yield Fact(
            key="unknown",
            value=len(self.unknown),
            phrase="{} module(s) unknown",
            words=("unknown", "module"),
        )
        yield Fact(
            key="concerns",
            value=self.concerns,
            phrase="{} change(s) for a person",
            words=("person human",),
        )
        worked_on = (each.name for each in self.changes if each.kind in ("added", "proof"))
        assuming = {each.name for each in self.changes if each.kind == "assumption"}
        yield Fact(
            key="proved",
            value=frozenset(worked_on) - assuming,
            phrase="added or proved anew: {}",
            words=("proved proves added",),
            needs_subject=False,
            at_least=True,
        )

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "counts": self.counts, "needs_a_person": self.concerns > 0}

    def redacted(self, disclosure: Disclosure) -> Self:
        """Statements are the point of a review, so only a private project withholds them."""
        if disclosure.names:
            changes = tuple(map(_scrubbed, self.changes))
            findings = [structs.replace(e, message=scrub(e.message)) for e in self.findings]
            return structs.replace(self, changes=changes, findings=tuple(findings))
        return structs.replace(
            self,
            project=None,
            base=None,
            head=None,
            changes=tuple(
                Change(name=f"change {number}", kind=each.kind)
                for number, each in enumerate(self.changes, 1)
            ),
            unknown=tuple(f"module {number}" for number in range(1, len(self.unknown) + 1)),
            findings=tuple(structs.replace(e, message="", file=None) for e in self.findings),
        )


def last_review(runs: Iterable[Record]) -> ReviewRun | None:
    reviews = (run for run in runs if isinstance(run, ReviewRun))
    return max(reviews, key=lambda run: run.started, default=None)


def _scrubbed(change: Change) -> Change:
    """A recipe may hold paths and secrets. In mathematics, `/a/` is no folder."""
    if change.kind not in ("gate", "options"):
        return change
    before, after = (text and scrub(text) for text in (change.before, change.after))
    return structs.replace(change, before=before, after=after)
