"""Batch Agda's verdict on a file with a candidate term in one hole."""

from dataclasses import replace

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.drivers.agda.batch import BatchRun, run_batch
from agentkit.drivers.agda.holes import holes_after, lex_holes
from agentkit.drivers.agda.kept import KeptAgda
from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.mirror import Mirror
from agentkit.drivers.agda.output import CONSTRAINTS, HOLES, METAS
from agentkit.drivers.agda.scope_check import is_balanced, located, scope_error
from agentkit.drivers.agda.splice import Splice, splice
from agentkit.drivers.agda.target import Target
from agentkit.drivers.agda.unsolved import all_inherited
from agentkit.drivers.errors import Refusal
from agentkit.drivers.holes import addressed_hole, numbered
from agentkit.drivers.types import ACCEPTED, Address, Edit, Hole, Trial, TrialStatus
from agentkit.process.budget import Budget


def run_trial(target: Target, kept: KeptAgda, address: Address, term: str, budget: Budget) -> Trial:
    with kept.session(target, budget) as session:
        load, holes = session.file.load, session.state.holes
        if not load.error:
            hole = addressed_hole(holes, address)
            spliced = splice(load.source, hole.span, term)
            if error := scope_error(session.file, hole, term):
                return Trial(
                    status="type_error",
                    setup=target.setup(),
                    check=None,
                    reasons=(located(error, str(target.source), spliced, term),),
                    hole=hole,
                    edit=Edit(target.source, load.source.content, spliced.source.content),
                    holes=holes,
                )
    if load.error:
        return _mending_trial(target, load, address, term, budget)
    return _trial(target, load, holes, hole, term, budget)


def _mending_trial(
    target: Target, failed: Load, address: Address, term: str, budget: Budget
) -> Trial:
    """A file may fail to load only for its hole, as with `rewrite ?` or `with ?`."""
    holes = numbered(lex_holes(target, failed.whole, budget.renewed()) or ())
    try:
        hole = addressed_hole(holes, address)
    except Refusal:
        check = run_batch(target, budget.renewed()).result()
    else:
        load = Load(failed.path, failed.whole, failed.whole)
        trial = _trial(target, load, holes, hole, term, budget)
        first = next((each for each in trial.reasons if each.severity == "error"), None)
        is_as_before = first and _opening(first) == _opening(failed.diagnostics[0])
        if not (trial.check and is_as_before):
            return trial if is_balanced(term) else replace(trial, status="type_error")
        check = trial.check
    return Trial(
        status="type_error",
        setup=check.setup,
        check=check,
        reasons=check.diagnostics,
        load_error=failed.error,
    )


def _trial(
    target: Target, load: Load, holes: tuple[Hole, ...], hole: Hole, term: str, budget: Budget
) -> Trial:
    spliced = splice(load.source, hole.span, term)
    status, run = _judge(target, load, spliced, budget)
    accepted = status in ACCEPTED
    spans = holes_after(run, spliced.source, budget.task) if accepted else None
    return Trial(
        status=status,
        setup=target.setup(),
        check=run.result(),
        reasons=() if status == "ok" else tuple(_reasons(run, load)),
        hole=hole,
        edit=Edit(target.source, load.source.content, spliced.source.content),
        holes=(None if spans is None else numbered(spans)) if accepted else holes,
        new_holes=sum(spliced.span.holds(span.start) for span in spans or ()),
    )


def _judge(
    target: Target, load: Load, spliced: Splice, budget: Budget
) -> tuple[TrialStatus, BatchRun]:
    mirror = Mirror(target, "trials")
    with mirror.refreshed(budget.task):
        mirror.write_source(spliced.source.content)
        run = run_batch(target, budget.renewed(), mirror=mirror)
        status = _status(run, load, spliced)
        if status == "undetermined" and not _has_holes(spliced, run):
            # A term without holes may leave unsolved only what the file left unsolved before.
            mirror.write_source(load.source.content)
            before = run_batch(target, budget.renewed(), mirror=mirror)
            status = status if all_inherited(before, run, load, spliced) else "type_error"
    return status, run


def _status(run: BatchRun, load: Load, spliced: Splice) -> TrialStatus:
    if run.exit_code == 0:
        return "ok"
    if not run.diagnostics:
        return "timeout" if run.timed_out else "crash"
    objections = {each.code for each in _objections(run, load)}
    if not run.unsolved[HOLES] or not objections <= {METAS, CONSTRAINTS}:
        return "type_error"
    if not objections:
        return "ok"
    return "undetermined" if load.metas or _has_holes(spliced, run) else "type_error"


def _has_holes(spliced: Splice, run: BatchRun) -> bool:
    return any(spliced.span.holds(hole.span.start) for hole in run.unsolved[HOLES])


def _reasons(run: BatchRun, load: Load) -> list[Diagnostic]:
    # With no objection and no holes left, a warning was fatal, as under -Werror.
    return _objections(run, load) or ([] if run.unsolved[HOLES] else run.diagnostics)


def _objections(run: BatchRun, load: Load) -> list[Diagnostic]:
    """What batch Agda holds against the file, besides its holes."""
    # Agda 2.6.2 prints errors and warnings alike. A complaint of unknown kind is taken for a
    # warning only if the interactive Agda, which keeps the two apart, has called it one.
    harmless = {_opening(each) for each in load.diagnostics if each.severity == "warning"}
    return [
        each
        for each in run.diagnostics
        if each.code != HOLES
        and (each.severity == "error" if each.code else _opening(each) not in harmless)
    ]


def _opening(diagnostic: Diagnostic) -> str:
    return diagnostic.message.partition("\n")[0]
