"""`narya_check_file` and `narya_audit`: a fresh Narya's verdict."""

from typing import Annotated

from agentkit.checkers.narya.compiled import compiled_files
from agentkit.checkers.narya.diagnostics import OPEN_HOLES
from agentkit.checkers.narya.imports import import_closure
from agentkit.drivers.narya.batch import BatchRun, gaps_in
from agentkit.drivers.narya.protocol import goals_among
from agentkit.process.budget import MEGABYTE
from agentkit.process.task import Task
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import Seconds, said
from agentkit.server.tools.narya.access import narya_source, session_on
from agentkit.server.tools.narya.answers import (
    describe_errors,
    describe_flags,
    describe_gaps,
    describe_messages,
    without_blanks,
)
from agentkit.server.tools.narya.envelope import File, NaryaArguments, describe_failure, narya_tool
from agentkit.server.tools.tool import VERDICT

SourceOnly = Annotated[bool, said("Ignore compiled imports")]
_DEFINED, _ASSUMED, _LOADED = "I0000", "I0001", "I0004"
_OF_AN_AUDIT = ("ok", "clean", "errors", "axioms", "holes", "seconds", "retried_source_only")


class CheckFile(NaryaArguments, frozen=True, kw_only=True):
    file: File
    source_only: SourceOnly = False
    timeout: Seconds = None


class Audit(NaryaArguments, frozen=True, kw_only=True):
    file: File
    typecheck: Annotated[bool, said("Else only read the text")] = True
    timeout: Seconds = None


def check_file(service: Service, task: Task, request: CheckFile) -> Answer:
    driver, file = narya_source(service, request.file)
    run = driver.run(file, task, timeout=request.timeout, source_only=request.source_only)
    answer = {"file": file, **describe_run(run)}
    if not answer["ok"] and (holder := session_on(service, file)):
        answer.setdefault("hint", f"After an edit, narya_sync on {holder} is quicker.")
    return answer


def audit(service: Service, task: Task, request: Audit) -> Answer:
    driver, file = narya_source(service, request.file)
    run = driver.run(file, task, timeout=request.timeout) if request.typecheck else None
    check = describe_run(run) if run else {}
    closure = run.closure if run else import_closure([file])
    findings = describe_gaps(gaps_in(closure))
    unreadable = [path for path, commands in closure.items() if commands is None]
    scan = {"files_scanned": len(closure) - len(unreadable), "findings": findings}
    answer = {"file": file, "scan": scan | without_blanks({"unreadable": unreadable})}
    if run and not run.judged:
        return answer | check
    is_clean = not (findings or unreadable) and check.get("ok", True)
    summary = {key: check[key] for key in _OF_AN_AUDIT if key in check}
    return answer | {
        **({"check": summary} if run else {"typechecked": False}),
        "verdict": "clean" if is_clean else "not clean",
    }


def describe_run(run: BatchRun) -> Answer:
    """A run that judged nothing has no `clean`."""
    facts = {
        "exit_code": run.exit_code,
        "seconds": run.elapsed_ms / 1000,
        "max_rss_mb": run.peak_memory_bytes and run.peak_memory_bytes // MEGABYTE,
        "retried_source_only": run.retried_because,
        "equivalent_to": run.target.equivalent(run.arguments),
        **describe_flags(run.target, run.text),
    }
    return without_blanks((_verdict(run) if run.judged else _breakdown(run)) | facts)


def _verdict(run: BatchRun) -> Answer:
    codes = [each.code for each in run.messages]
    compiled = set(compiled_files(run.messages))
    hidden = (gap.name for file, gap in run.gaps if gap.kind == "axiom" and file in compiled)
    goals = goals_among(run.messages) if OPEN_HOLES in codes else ()
    return {
        **(describe_errors(run.errors) if run.errors else {"ok": True}),
        "clean": not (run.errors or run.gaps or _ASSUMED in codes),
        "findings": describe_gaps(run.gaps),
        "warnings": describe_messages(each for each in run.messages if not each.is_error),
        "axioms": [f"axiom {name} assumed" for name in hidden]
        + [each.text for each in run.messages if each.code == _ASSUMED],
        "holes": [{"hole": n, "context": context, "type": goal} for n, context, goal in goals],
        "imported_files": codes.count(_LOADED),
        "defined_constants": codes.count(_DEFINED),
        "output": "\n\n".join(each.text for each in run.messages if each.severity == "output"),
    }


def _breakdown(run: BatchRun) -> Answer:
    if run.limit:
        return describe_failure(run.limit) | {"timed_out": run.limit.limit == "time" or None}
    if bugs := [each for each in run.errors if each.severity == "bug"]:
        return describe_errors(bugs)
    failure = run.failure()
    assert failure
    reason = "unavailable" if run.never_began else "crashed"
    return {
        "ok": False,
        "reason": reason,
        "error": failure.message,
        "raw_tail": failure.output_tail,
    }


TOOLS = {
    "narya_check_file": narya_tool(
        CheckFile,
        check_file,
        f"{VERDICT} Check a file with a fresh Narya, which stops at the first error. `ok`: it "
        "passed. `clean`: it and its imports also have no axiom, hole or unbounded recursion.",
    ),
    "narya_audit": narya_tool(
        Audit,
        audit,
        f"{VERDICT} Check a file, and list every axiom, hole, `quit` and unbounded recursion in "
        "it and all that it imports. Read `verdict`: `ok` means only that the audit ran.",
    ),
}
