"""A search's tree. A goal is proved by any one of its steps, and a step by all of its goals."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

HOLE = "?"
FUNCTION, LAMBDA_CLAUSE = "=", "→"
BEGIN, END = "\x02", "\x03"
"""They enclose the step that a draft is about."""
_HOLE = re.compile(r"(?<![^\s(])\?(?![^\s)])")
_COPATTERN = re.compile(r"(?<!\S)\.[^\s.(]")
# What it costs a goal that another of its step is open, and each round that has failed there.
_OPEN_SIBLING, _FAILED_ATTEMPT = 0.2, 0.5


class Slot(NamedTuple):
    """Where a goal stands. With `left`, it is a whole clause, whose patterns a step may change."""

    left: str | None = None
    sign: str = FUNCTION
    place: Literal["alone", "argument", "component"] = "alone"

    def holding(self, term: str) -> str:
        if self.left is not None:
            return f"{self.left} {self.sign} {term}"
        words = term.split()
        is_loose = len(words) > 1 if self.place == "argument" else bool({"λ", ","} & {*words})
        return f"({term})" if is_loose and self.place != "alone" else term


class Proposal(NamedTuple):
    """What a tactic would write in place of a goal's slot."""

    pieces: Sequence[str | Slot]
    cost: float = 0.0
    """How much less promising than the goal it is."""
    is_checked: bool = False
    """Agda has accepted it at the goal, so only the load of the whole proof is left to do."""
    replaces_goal: bool = False
    """Nothing is lost by it, so the goal itself needs no further effort."""
    imports: tuple[str, ...] = ()


@dataclass(eq=False)
class Goal:
    number: int
    slot: Slot
    parent: "Step | None"
    steps: list["Step"] = field(default_factory=list)
    effort: int = 0
    """How many rounds of tactics it has had."""
    tactics_tried: int = 0
    """Of its present round, which goes on if the proof that ended it is rejected."""
    type: str = ""
    tried: set[str] = field(default_factory=set)
    waits_for: Sequence["Goal"] = ()
    """The goals whose terms its type mentions."""

    @property
    def proof(self) -> "Step | None":
        return next((each for each in self.steps if each.is_complete), None)

    @property
    def cost(self) -> float:
        if (step := self.parent) is None:
            return 0.0
        others = [each for each in step.goals if each is not self and not each.proof]
        failures = sum(_OPEN_SIBLING + _FAILED_ATTEMPT * min(e.effort, 2) for e in others)
        return step.goal.cost + step.cost + failures

    @property
    def patterns(self) -> str | None:
        """The left side of the definition's clause that holds it."""
        if self.slot.left and self.slot.sign == FUNCTION and not self.slot.left.startswith("..."):
            return self.slot.left
        return self.parent.goal.patterns if self.parent else None

    @property
    def is_guarded(self) -> bool:
        """Whether it stands under a copattern, where the definition may call itself."""
        is_own = bool(_COPATTERN.search(self.slot.left or ""))
        return is_own or bool(self.parent and self.parent.goal.is_guarded)

    def open_goals(self) -> Iterator["Goal"]:
        """Itself and all beneath it whose proof would help."""
        if not self.proof and all(each.proof for each in self.waits_for):
            yield self
            for step in self.steps:
                for goal in step.goals if step.state == "sound" else ():
                    yield from goal.open_goals()

    def closest_step(self) -> "Step | None":
        """The one that has proved the largest share of its goals, or that loses nothing."""
        sound = (
            each
            for each in self.steps
            if each.state == "sound" and (each.progress > 0 or not each.cost)
        )
        return self.proof or max(sound, key=lambda each: each.progress, default=None)

    def used_steps(self) -> Iterator["Step"]:
        if step := self.closest_step():
            yield step
            for goal in step.goals:
                yield from goal.used_steps()

    def remaining(self) -> list["Goal"]:
        step = self.closest_step()
        return [each for goal in step.goals for each in goal.remaining()] if step else [self]

    def text(self) -> str:
        """Its proof, or as much of one as there is."""
        if not (step := self.closest_step()):
            return self.slot.holding(HOLE)
        return step.filled(Goal.text)

    def in_context(self, text: str) -> str:
        """The root's text, with this in the goal's place and holes for all the other goals."""
        if (step := self.parent) is None:
            return text
        return step.goal.in_context(step.filled(lambda e: text if e is self else e.placeholder()))

    def placeholder(self) -> str:
        """A hole, unless another goal needs to know its term."""
        others = self.parent.goals if self.parent else ()
        is_needed = self.proof and any(self in each.waits_for for each in others)
        return self.text() if is_needed else self.slot.holding(HOLE)

    def marked(self) -> str:
        """With its number in its hole, by which it is found after a load."""
        return self.slot.holding(f"{{!#{self.number}!}}")


@dataclass(eq=False)
class Step:
    goal: Goal
    tactic: str
    cost: float
    imports: tuple[str, ...] = ()
    state: Literal["proposed", "sound", "faulty"] = "proposed"
    pieces: Sequence[str | Goal] = ()

    @property
    def goals(self) -> list[Goal]:
        return [each for each in self.pieces if isinstance(each, Goal)]

    @property
    def is_complete(self) -> bool:
        return self.state == "sound" and all(each.proof for each in self.goals)

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        shares = [step.progress if (step := e.closest_step()) else 0.0 for e in self.goals]
        return sum(shares) / len(shares) if shares else 1.0

    def lineage(self) -> list["Step"]:
        """Itself and the steps above it."""
        return [self, *(self.goal.parent.lineage() if self.goal.parent else ())]

    def filled(self, text_of: Callable[[Goal], str]) -> str:
        return "".join(each if isinstance(each, str) else text_of(each) for each in self.pieces)

    def text(self) -> str:
        return self.filled(lambda goal: goal.slot.holding(HOLE))

    def draft(self) -> str:
        own = self.filled(lambda goal: goal.placeholder() if goal.proof else goal.marked())
        return self.goal.in_context(BEGIN + own + END)


def clauses(lefts: Sequence[str | Slot], sign: str) -> list[str | Slot]:
    """With what stands between two clauses. Text is a clause that needs no right side."""
    separator = "\n" if sign == FUNCTION else " ; "
    return [piece for each in lefts for piece in (separator, each)][1:]


def pattern_lambda(slot: Slot, lefts: Sequence[str]) -> list[str | Slot]:
    """The pieces of one that has a new goal for each left side."""
    before, _, after = slot.holding(f"λ {{ {HOLE} }}").rpartition(HOLE)
    return [before, *clauses([Slot(each, LAMBDA_CLAUSE) for each in lefts], LAMBDA_CLAUSE), after]


def with_holes(slot: Slot, term: str) -> list[str | Slot]:
    """The pieces of a term whose every `?` is a new goal."""
    first, *rest = _HOLE.split(slot.holding(term))
    pieces: list[str | Slot] = [first]
    for before, after in pairwise([first, *rest]):
        if before.endswith(", ") or after.startswith(" ,"):
            pieces += [Slot(place="component"), after]
        else:
            is_alone = before.endswith("= ") and not after.strip().partition(" ")[0].strip(";})")
            pieces += [Slot(place="alone" if is_alone else "argument"), after]
    return pieces
