"""From what was observed of a run to its finished receipt."""

import os
import shlex
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from msgspec import structs

from agentkit.gate.audit.axioms import listed_axioms
from agentkit.gate.audit.causes import cause_of
from agentkit.gate.audit.contradictions import contradictions, unrepeated_check
from agentkit.gate.audit.coverage import CheckedFiles
from agentkit.gate.audit.findings import findings
from agentkit.gate.audit.steering import steering_variables
from agentkit.gate.reuse.lookup import last_run_with_checker
from agentkit.gate.run.execute import Execution
from agentkit.project.project import Project
from agentkit.runs.receipt import CheckerRun, Receipt
from agentkit.runs.record import Finding
from agentkit.runs.variables import variable_digest
from agentkit.sources.monitor import differences
from agentkit.sources.snapshot import working_listing

MAX_FINDINGS_OF_A_RULE = 50
MAX_CHECKER_RUNS = 50
# The server takes its flags from these commands, and include paths can be long.
MAX_COMMAND_CHARACTERS = 4000


def with_observations(receipt: Receipt, execution: Execution) -> Receipt:
    """The receipt as the exit code alone would have it."""
    ending, parsed, place = execution.ending, execution.parsed, execution.job.place
    failed = ending.exit_code != 0 and not ending.stopped
    return structs.replace(
        receipt,
        verdict="green" if ending.exit_code == 0 else "red",
        exit_code=ending.exit_code,
        cause=cause_of(execution) if failed else None,
        variables={
            name: variable_digest(name, receipt.id, execution.variables)
            for name in steering_variables(execution)
        },
        checkout=None if str(place.checkout.root) == receipt.worktree else str(place.checkout.root),
        why_elsewhere=place.why_elsewhere,
        checker_version=execution.watch.version() if execution.watch else None,
        checker_runs=_checker_runs(execution),
        make_error=parsed.make.innermost_code,
        seconds=ending.seconds,
        cpu_seconds=ending.cpu_seconds,
        peak_memory_bytes=ending.peak_memory_bytes,
        diagnostics=parsed.diagnostics,
        errors=parsed.error_count,
        warnings=dict(parsed.warnings.most_common()),
    )


def audited(
    project: Project,
    receipt: Receipt,
    execution: Execution,
    files: CheckedFiles,
    unread: Collection[str],
    objections: Callable[[], Iterable[Finding]],
    cancel: threading.Event | None = None,
) -> Receipt:
    """A green receipt, after looking for reasons not to believe it."""
    job, place = execution.job, execution.job.place
    after = working_listing(place.checkout, job.roles, place.index)
    changed, new_files = differences(place.before.without(unread), after.without(unread), job.roles)
    changed = changed or sorted(execution.monitor.changed)
    changed = changed or (execution.remote.changed if execution.remote else [])
    against = [*contradictions(execution, files, changed), *objections()]
    if job.gate.checker and not (against or execution.invocations or files.coverage):
        against += unrepeated_check(last_run_with_checker(project, receipt))
    others = []
    if not against:
        axioms = listed_axioms(execution, files, cancel or threading.Event())
        others = findings(execution, files, new_files, project.root, receipt.head, axioms or ())
        if job.gate.checker and job.gate.checker.list_axioms:
            receipt = structs.replace(receipt, axioms_listed=axioms is not None)
    failing = against or (others if job.gate.strict else [])
    hid_a_failure = {"checker-failed", "error-in-output"} & {each.rule for each in against}
    return structs.replace(
        receipt,
        verdict="contradicted" if failing else "green",
        cause=cause_of(execution) if hid_a_failure else None,
        contradicted_by=tuple(dict.fromkeys(each.rule for each in failing)),
        findings=_first_of_each_rule(against + others),
        finding_counts=dict(Counter(each.rule for each in against + others)),
        # What the checker names is evidence only of a run that succeeded, on unchanged files.
        coverage=None if hid_a_failure or changed else files.coverage,
    )


def _first_of_each_rule(everything: list[Finding]) -> tuple[Finding, ...]:
    kept, counts = [], Counter[str]()
    for finding in everything:
        counts[finding.rule] += 1
        if counts[finding.rule] <= MAX_FINDINGS_OF_A_RULE:
            kept.append(finding)
    return tuple(kept)


def _checker_runs(execution: Execution) -> tuple[CheckerRun, ...]:
    runs = [
        CheckerRun(
            command=shlex.join([each.program, *each.arguments])[:MAX_COMMAND_CHARACTERS],
            exit_code=each.exit_code,
            expected_failure=execution.is_expected(each),
            folder=os.path.relpath(each.folder, execution.job.root.resolve()),
        )
        for each in execution.invocations
    ]
    if len(runs) > MAX_CHECKER_RUNS:
        runs.sort(key=lambda run: run.exit_code == 0 or run.expected_failure)
    return tuple(runs[:MAX_CHECKER_RUNS])
