"""Why an exit code of 0 may be no pass. Each rule needs evidence; doubt is only a finding."""

import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from agentkit.gate.audit.coverage import CheckedFiles
from agentkit.gate.run.execute import Execution
from agentkit.gate.run.make import MakeCall, inherited_switches, make_call
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Finding
from agentkit.terminal import counted
from agentkit.toolchain.remote.connection import Unreachable, was_lost

ASKING_MAKE_SECONDS = 120

_DOES_NOTHING = ("true", ":", "echo", "/bin/true", "/usr/bin/true")
_UNHIDE = "Let the recipe fail with it, or list the file under `gate.expected_failures`."


def contradictions(
    execution: Execution, files: CheckedFiles, changed: list[str]
) -> Iterator[Finding]:
    yield from _launcher(execution)
    yield from list(_hidden_exits(execution)) or _hidden_in_output(execution, files)
    if not execution.invocations and (reason := _why_it_never_ran(execution, files)):
        yield Finding(rule="checker-never-ran", message=reason)
    if _checked_nothing(execution, files):
        message = "The checker was started only to print something, such as its version."
        yield Finding(rule="nothing-checked", message=f"{message} Give it the project's proofs.")
    if execution.parsed.make.saw_clock_skew:
        message = "make found a file dated in the future, so it may have skipped what had changed. "
        yield Finding(rule="clock-skew", message=f"{message}Clean the build, or `touch` that file.")
    if changed:
        yield Finding(
            rule="sources-changed",
            message=f"{counted(len(changed), 'source')} changed during the run. Run it again. If "
            "the gate writes this file, untrack it and list it under `gate.outputs`.",
            file=changed[0],
        )
    yield from _wrong_files(execution, files)


def unrepeated_check(earlier: Receipt | None) -> Iterator[Finding]:
    """A recipe that once hid the checker's failure may now skip it, thanks to a stamp file."""
    if earlier and {"checker-failed", "nothing-checked"} & set(earlier.contradicted_by):
        message = f"The checker did not pass these sources in {earlier.id}, and was not seen to "
        message += "run again. Clean the build."
        yield Finding(rule="checker-never-ran", message=message)


def _launcher(execution: Execution) -> Iterator[Finding]:
    markers = execution.parsed.markers
    if not execution.job.gate.launcher or markers.exit_code == 0:
        return
    if markers.exit_code:
        message = f"The command exited {markers.exit_code}, and the launcher hid it."
    elif markers.started:
        message = "The launcher ended before the command did."
    else:
        message = "The launcher gave no sign of running the command, or hid its output."
    yield Finding(rule="launcher-failed", message=f"{message} Check `gate.launcher`.")


def _hidden_exits(execution: Execution) -> Iterator[Finding]:
    for failure in execution.failures:
        call = shlex.join([failure.program, *failure.arguments]).replace(
            f"{execution.job.root}/", ""
        )
        if failure.exit_code is None:
            message = f"`{call}` had not finished when the command ended. Wait for it."
            yield Finding(rule="checker-unfinished", message=message)
        else:
            message = f"`{call}` exited {failure.exit_code}, and the command hid it. {_UNHIDE}"
            yield Finding(rule="checker-failed", message=message)


def _hidden_in_output(execution: Execution, files: CheckedFiles) -> Iterator[Finding]:
    job, parsed = execution.job, execution.parsed
    errors = parsed.errors
    if execution.invocations:
        # Exit codes outrank printed errors, except for a file that was not seen to pass.
        unseen = job.place.before.files.keys() - files.checked
        errors = [error for error in errors if error.file in unseen]
    if errors:
        message = f"The checker printed an error, and the command hid its failure. {_UNHIDE}"
        yield Finding(
            rule="error-in-output", message=message, file=errors[0].file, line=errors[0].line
        )
        return
    if any(map(execution.is_expected, execution.invocations)):
        return  # That failure may be what make reports.
    call = make_call(job.gate.command, execution.environment)
    ignores_all = "i" in (call.switches if call else inherited_switches(execution.environment))
    for failure in parsed.make.failures:
        if (ignores_all or not failure.ignored) and (
            failure.target not in job.roles.expected_failures
        ):
            message = "make reported a failure, and the command still exited 0. Let it fail, or "
            message += "list the target under `gate.expected_failures`."
            yield Finding(rule="make-failed", message=message)
            return


def _why_it_never_ran(execution: Execution, files: CheckedFiles) -> str | None:
    """Evidence that no checker ran. That the wrapper saw none is not: a recipe can bypass it."""
    gate, environment = execution.job.gate, execution.environment
    call = make_call(gate.command, environment)
    switches = call.switches if call else inherited_switches(environment) if gate.checker else set()
    if skipping := sorted(switches & {"n", "t", "q"}):
        return f"make's flag `-{skipping[0]}` runs no recipe. Remove it, or unset MAKEFLAGS."
    if execution.parsed.checker_is_absent:
        return "The checker was not found, and the command hid it. Install it, or set a launcher."
    for program in gate.checker.programs if gate.checker else ():
        if environment.get(program.upper()) in _DOES_NOTHING:
            return f"The variable {program.upper()} names a program that checks nothing. Unset it."
    if not _is_a_finished_build(execution, files, call) and _make_was_idle(execution, call):
        return "make had nothing to do. Give the target a recipe, and declare it `.PHONY`."
    return None


def _checked_nothing(execution: Execution, files: CheckedFiles) -> bool:
    """Unless a checker out of the wrapper's sight read a proof, or named one."""
    if not (execution.watch and execution.watch.was_started()):
        return False
    read = execution.opened.read_by_command if execution.opened else ()
    checked_unseen = execution.parsed.modules or any(map(execution.job.roles.is_proof, read))
    return not (execution.invocations or files.coverage or checked_unseen)


def _is_a_finished_build(execution: Execution, files: CheckedFiles, call: MakeCall | None) -> bool:
    """Whether make was right to do nothing: Rocq's compiled files show that they are current."""
    shadowed = any((execution.job.root / goal).is_dir() for goal in (call.goals if call else ()))
    return files.coverage is not None and not (shadowed and files.coverage.missing)


def _make_was_idle(execution: Execution, call: MakeCall | None) -> bool:
    parsed = execution.parsed
    if idle := parsed.make.idle:
        return call.goals <= idle if call and call.goals else not parsed.has_other_output
    if not (call and call.is_alone) or parsed.has_other_output:
        return False
    # `-s` and `.SILENT` hide make's message, so it is asked. Whatever this run has just built is
    # up to date as well, so unless the goals are old files, the question is whether any recipe
    # could run at all.
    goals = [execution.job.root / goal for goal in call.goals]
    are_old = goals and all(_is_older(goal, execution.began_ns / 1e9) for goal in goals)
    return _make_is_up_to_date(execution, "--question" if are_old else "--question --always-make")


def _is_older(path: Path, moment: float) -> bool:
    # File times come from a coarser clock, and may lag it.
    return path.is_dir() or (path.exists() and path.stat().st_mtime < moment - 0.05)


def _make_is_up_to_date(execution: Execution, question: str) -> bool:
    job = execution.job
    command = job.shell(f"{job.gate.command.strip()} {question}", execution.environment)
    try:
        asked = subprocess.run(
            command.arguments,
            cwd=command.folder,
            env=command.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=ASKING_MAKE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return False
    if job.remote and was_lost(asked.returncode):
        raise Unreachable("the connection was lost before the audit was done")
    return asked.returncode == 0


def _wrong_files(execution: Execution, files: CheckedFiles) -> Iterator[Finding]:
    if files.foreign:
        yield Finding(
            rule="other-worktree",
            message=f"{counted(len(files.foreign), 'module')} came from another worktree, so its "
            "code was checked, not this tree's. Point the checker's list of libraries here.",
            file=str(files.foreign[0]),
        )
    if files.stale:
        message = "For this source, the build used a compiled file left from older ones. Clean it."
        yield Finding(rule="stale-build", message=message, file=files.stale[0])
    all_fine = execution.invocations and not any(
        each.exit_code != 0 for each in execution.invocations
    )
    if all_fine and files.coverage and not (files.checked_anything or files.foreign):
        message = "The checker ran, but checked the proofs of none of the project's files."
        yield Finding(rule="nothing-checked", message=f"{message} Look at its arguments.")
