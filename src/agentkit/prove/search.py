"""Best-first search: the most promising open goal gets its next round of tactics."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from agentkit.drivers.agda.probes import META
from agentkit.drivers.types import Goal as ShownGoal
from agentkit.process.task import Task
from agentkit.prove.account import Spent
from agentkit.prove.loader import Loader
from agentkit.prove.premises import Premises
from agentkit.prove.situation import Situation
from agentkit.prove.sketch import Goal, Proposal, Slot, Step
from agentkit.prove.tactics import EFFORT_COSTS, TACTICS
from agentkit.prove.tidying import Proof, spellings
from agentkit.prove.workshop import Workshop

# A load is dear, so a goal that Agda holds goes before one that is this much more promising.
_WORTH_A_LOAD = 1.6
_MOST_LOADS = 12
_HOPELESS = 8.0
_STEPS_IN_A_LOAD = 6
_RETIRED = len(EFFORT_COSTS) + 1


class _Lead(NamedTuple):
    cost: float
    step: Step | None
    """What has to be loaded for it. None for the root."""
    goal: Goal | None


class Search:
    def __init__(self, workshop: Workshop, loader: Loader, root: Goal, task: Task) -> None:
        self.root = root
        self.premises = Premises(workshop)
        self.shown: dict[Goal, ShownGoal] = {}
        self._workshop = workshop
        self._account = workshop.account
        self._loader = loader
        self._task = task
        self._numbers = count(root.number + 1)

    def run(self) -> Proof:
        """One that loads cleanly. Raises `Spent`."""
        while True:
            if self.root.proof:
                if proof := self._confirmed():
                    return proof
                if self._account.loads > 2 * _MOST_LOADS:
                    raise Spent("exhausted")
                continue
            leads = sorted(self._leads(), key=lambda each: each.cost)
            leads = [each for each in leads if each.cost < _HOPELESS]
            held = next((e for e in leads if e.goal and e.goal.number in self._loader.goals), None)
            can_load = bool(leads) and self._account.loads < _MOST_LOADS
            if held and held.goal and (held.cost <= leads[0].cost + _WORTH_A_LOAD or not can_load):
                self._work_on(held.goal)
            elif can_load:
                self._load(list(dict.fromkeys(each.step for each in leads)))
            else:
                raise Spent("exhausted")

    @property
    def _efforts(self) -> int:
        """The last two rounds fetch lemmas from the index, and use them."""
        return len(EFFORT_COSTS) - 2 * self._workshop.options.local

    def _leads(self) -> Iterator[_Lead]:
        for goal in self.root.open_goals():
            cost = goal.cost
            if goal.effort < self._efforts:
                yield _Lead(cost + EFFORT_COSTS[goal.effort], goal.parent, goal)
            for step in goal.steps:
                if step.state == "proposed":
                    # A step that leaves no goal may end the search.
                    yield _Lead(cost + step.cost - (not step.goals) * _WORTH_A_LOAD, step, None)

    def _work_on(self, goal: Goal) -> None:
        workshop, account = self._workshop, self._account
        workshop.goal = self._loader.goals[goal.number].id
        shown = self.shown.get(goal) or workshop.prober.goal(workshop.goal, "Normalised")
        if not (shown := shown or workshop.prober.goal(workshop.goal, "Instantiated")):
            goal.effort = _RETIRED
            return
        if goal not in self.shown:
            account.note(goal.number, "goal", "open", shown.type)
        self.shown[goal] = shown
        situation, imports = Situation(workshop, self.premises, goal, shown), workshop.imports
        this_round = [each for each in TACTICS if goal.effort in each.efforts]
        for tactic in this_round[goal.tactics_tried :]:
            goal.tactics_tried += 1
            self._task.activity = (
                f"Proving {workshop.obligation.name}: {tactic.name}, after {account.probes} probes"
            )
            steps = len(goal.steps)
            for proposal in tactic.propose(situation):
                self._add(goal, tactic.name, proposal)
            if len(goal.steps) == steps:
                account.note_nothing(goal.number, tactic.name)
            if goal.proof or goal.effort == _RETIRED:
                break
        else:
            goal.effort, goal.tactics_tried = goal.effort + 1, 0
        if workshop.imports != imports:
            self._loader.goals.clear()
        elif workshop.prober.has_spent(workshop.goal):
            del self._loader.goals[goal.number]

    def _add(self, goal: Goal, tactic: str, proposal: Proposal) -> None:
        step = Step(goal, tactic, proposal.cost, proposal.imports)
        step.pieces = [
            Goal(next(self._numbers), each, step) if isinstance(each, Slot) else each
            for each in proposal.pieces
        ]
        if any(each.text() == step.text() for each in goal.steps):
            return
        if proposal.is_checked:
            step.state = "sound"
        if proposal.replaces_goal:
            goal.effort = _RETIRED
        goal.steps.append(step)
        outcome = "closed" if proposal.is_checked else "proposed"
        self._account.note(
            goal.number, tactic, outcome, step.text(), [e.number for e in step.goals]
        )

    def _load(self, wanted: Sequence[Step | None]) -> None:
        steps = wanted[: min(_STEPS_IN_A_LOAD, self._loader.capacity)]
        self._task.activity = f"Proving {self._workshop.obligation.name}: loading"
        texts = [each.draft() if each else self.root.marked() for each in steps]
        results = self._loader.load(texts, self._imports(filter(None, steps)))
        self._workshop.after_a_load()
        for step, (fault, is_settled) in zip(steps, results, strict=True):
            if step is None:
                continue
            if not (fault or is_settled) and (not step.goals or self._is_vague(step)):
                fault = "It leaves arguments that Agda cannot infer."
            if fault:
                self._reject(step, fault)
            else:
                step.state = "sound"
                self._link(step)

    def _is_vague(self, step: Step) -> bool:
        """Whether it leaves a goal that Agda has not settled, which any term would seem to fit."""
        held = (self._loader.goals.get(each.number) for each in step.goals)
        return not META.search(step.goal.type) and any(e and META.search(e.type) for e in held)

    def _imports(self, steps: Iterator[Step]) -> list[str]:
        modules = {*self._workshop.imports}
        modules.update(name for step in steps for each in step.lineage() for name in each.imports)
        return [f"import {each}" for each in sorted(modules)]

    def _link(self, step: Step) -> None:
        """A goal whose type mentions another's hole has to wait for that one's term."""
        held = {
            e: self._loader.goals[e.number] for e in step.goals if e.number in self._loader.goals
        }
        by_id = {loaded.id: goal for goal, loaded in held.items()}
        for goal, loaded in held.items():
            goal.type = " ".join(loaded.type.split())
            mentioned = (by_id.get(int(each)) for each in re.findall(r"\?(\d+)", loaded.type))
            if waits_for := [each for each in mentioned if each and each is not goal]:
                goal.waits_for = [*goal.waits_for, *waits_for]
                del self._loader.goals[goal.number]

    def _reject(self, step: Step, fault: str) -> None:
        step.state = "faulty"
        self._account.note(step.goal.number, step.tactic, "rejected", f"{step.text()}\n{fault}")

    def _confirmed(self) -> Proof | None:
        """Goals that were proved one by one may still fail together, or not terminate."""
        self._task.activity = f"Proving {self._workshop.obligation.name}: loading the proof"
        steps = list(self.root.used_steps())
        fault = ""
        for proofs in spellings(self.root, self._workshop):
            results = self._loader.load([each.text for each in proofs], proofs[0].imports)
            self._workshop.after_a_load()
            for proof, result in zip(proofs, results, strict=True):
                if result.is_settled and not result.fault:
                    return proof
                fault = result.fault or "Its parts do not fit together."
        leaves = [each for each in steps if not each.goals]
        if len(leaves) > 1:
            for start in range(0, len(leaves), _STEPS_IN_A_LOAD):
                self._load(leaves[start : start + _STEPS_IN_A_LOAD])
        if self.root.proof:
            name = self._workshop.obligation.name
            recursive = [e for e in leaves if name in e.text().partition(" = ")[2].split()]
            self._reject((recursive or leaves)[-1], fault)
        return None
