"""The search for one hole, from its first load to a proof that loads, or to what it has instead."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from agentkit.drivers.agda.driver import AgdaDriver
from agentkit.drivers.agda.loaded import LoadedFile, rejection
from agentkit.drivers.agda.probes import Prober
from agentkit.process.errors import ToolFailure
from agentkit.process.task import Task
from agentkit.prove.account import Account, Spent
from agentkit.prove.drafts import Drafts
from agentkit.prove.library import Library
from agentkit.prove.loader import Loader, judged
from agentkit.prove.obligation import Obligation
from agentkit.prove.options import Options
from agentkit.prove.ranking import symbols_in
from agentkit.prove.search import Search
from agentkit.prove.sketch import Goal
from agentkit.prove.tidying import Proof, laid_out_partial
from agentkit.prove.workshop import Workshop
from agentkit.runs.proof import Ending, Outcome

_LEMMAS_LISTED = 5
_REASONS: dict[Ending, str] = {
    "exhausted": "Every tactic has been tried.",
    "time": "The time ran out.",
    "probes": "The probes ran out.",
}


@dataclass(frozen=True)
class Attempt:
    obligation: Obligation
    outcome: Outcome
    """As it stands until batch Agda has judged the proof, so never `solved`."""
    proof: Proof | None = None
    open_lemmas: frozenset[str] = frozenset()
    """The file's own, with holes, on which the proof rests."""


@dataclass(frozen=True)
class Searcher:
    driver: AgdaDriver
    library: Library
    options: Options
    task: Task

    def attempt(
        self,
        obligation: Obligation,
        slot: int,
        barred: Collection[str] = (),
    ) -> Attempt:
        """`barred` are lemmas with holes that it must do without."""
        blank = Outcome(name=obligation.name, line=obligation.hole.span.start.line, status="open")
        if not obligation.statement.is_clause:
            reason = "The hole is part of a statement, which a proof must leave as it is."
            return Attempt(obligation, replace(blank, status="skipped", reason=reason))
        account, root = Account(self.options, self.task), Goal(0, obligation.slot, None)
        search = None
        try:
            with self._opened(obligation, root, account, slot) as (file, drafts):
                prober = Prober(file, account.allowance)
                account.watch(prober.cpu_seconds)
                loader = Loader(drafts, prober, account)
                loader.hold(file.load)
                if root.number not in loader.goals:
                    reason = "Agda takes this for no goal."
                    return Attempt(obligation, replace(blank, status="skipped", reason=reason))
                root.type = " ".join(loader.goals[root.number].type.split())
                workshop = Workshop(obligation, self.library, self.options, prober, account, barred)
                search = Search(workshop, loader, root, self.task)
                try:
                    return _found(search, workshop, search.run(), blank)
                except Spent as spent:
                    outcome = _unfinished(search, blank, _REASONS[spent.ending])
                    return Attempt(
                        obligation, replace(outcome, ledger=account.closed(spent.ending))
                    )
        except ToolFailure as failure:
            if search is None:
                raise
            outcome = _unfinished(search, blank, f"{failure.cause}. {failure.remedy}")
            return Attempt(obligation, replace(outcome, ledger=account.closed("failure")))

    @contextmanager
    def _opened(
        self, obligation: Obligation, root: Goal, account: Account, slot: int
    ) -> Iterator[tuple[LoadedFile, Drafts]]:
        """Abridged, unless the file then fails to load."""
        self.task.activity = f"Proving {obligation.name}: loading"
        for abridged in (True, False) if obligation.can_be_copied else (False,):
            drafts = Drafts(obligation, abridged=abridged)
            draft, path = drafts.of([root.marked()], ()), obligation.file.path
            with ExitStack() as stack:
                with account.apart():
                    session = stack.enter_context(
                        self.driver.session(
                            path, self.task, content=draft.source.content, slot=slot
                        )
                    )
                account.loads += 1
                load = session.file.load
                if not (fault := load.error or judged(load, draft.tries[0]).fault):
                    yield session.file, drafts
                    return
        raise rejection("load", str(fault))


def _found(search: Search, workshop: Workshop, proof: Proof, blank: Outcome) -> Attempt:
    names = workshop.names_in(search.root.text())
    outcome = replace(
        blank,
        imports=proof.imports,
        tactics=tuple(dict.fromkeys(each.tactic for each in search.root.used_steps())),
        restates=search.premises.restated(names),
        partial=proof.text,
        ledger=workshop.account.closed("found"),
    )
    open_lemmas = frozenset(workshop.exclusions.open_lemmas(names))
    return Attempt(workshop.obligation, outcome, proof, open_lemmas)


def _unfinished(search: Search, blank: Outcome, reason: str) -> Outcome:
    root, goals = search.root, search.root.remaining()
    unfolded = [shown.type if (shown := search.shown.get(each)) else each.type for each in goals]
    lemmas = search.premises.promising(symbols_in(" ".join(unfolded)), _LEMMAS_LISTED)
    # Unfolding may compute a type, or bury it in projections. The shorter form reads better.
    types = (min(a, b.type or a, key=len) for a, b in zip(unfolded, goals, strict=True))
    return replace(
        blank,
        reason=reason,
        partial=laid_out_partial(root) if root.closest_step() else None,
        remaining=tuple(types),
        lemmas=tuple(f"{each.name} : {search.premises.plainest_type(each)}" for each in lemmas),
    )
