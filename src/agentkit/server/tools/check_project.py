"""`check_project`: the project's gate, with the receipt that `agentkit gate` would write."""

import os
from pathlib import Path

import msgspec

from agentkit.checkers.agda.library import find_library
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.registry import CHECKERS
from agentkit.gate.control import Control, Progress
from agentkit.gate.definition import resolve_gate
from agentkit.gate.run.worktree import run_gate
from agentkit.gate.summary import summarise
from agentkit.process.child import TAIL_CHARACTERS, tail
from agentkit.process.task import Task, milliseconds_since
from agentkit.project.project import open_project
from agentkit.runs.receipt import Receipt
from agentkit.server.service import Service
from agentkit.server.tools.answers import Answer
from agentkit.server.tools.arguments import CheckProject
from agentkit.server.tools.diagnostics import describe_diagnostics
from agentkit.server.tools.tool import VERDICT, Tool
from agentkit.toolchain.detect import find_makefile
from agentkit.toolchain.environment import shell_equivalent

MAX_FINDINGS = 10
_MEANING = "`success` is true only if the gate exited 0 and its audit found nothing against that."


def check_project(service: Service, task: Task, request: CheckProject) -> Answer:
    project = open_project(service.worktree(request.project_path))
    gate = resolve_gate(project, request.target)
    task.activity = f"Running {gate.command}"
    modules = 0

    def follow(progress: Progress) -> None:
        nonlocal modules
        modules = progress.modules
        if progress.module:
            task.activity = f"Checking {progress.module} (module {modules:,})"

    control = Control(cancel=task.cancelled, on_progress=follow, session=task.session)
    receipt = run_gate(project, gate, control)
    task.stop_if_cancelled()
    command = shell_equivalent(project.root, gate.launcher, gate.command)
    makefile = find_makefile(project.root) if gate.command.startswith("make ") else None
    is_silent = receipt.checker in CHECKERS and not CHECKERS[receipt.checker].announces_modules
    return {
        "success": receipt.verdict == "green",
        "receipt": receipt.id,
        "summary": summarise(receipt)[0],
        "verdict": {
            "exitCode": receipt.exit_code,
            "equivalentTo": command,
            **({"meaning": _MEANING} if request.verbose else {}),
        },
        **_describe_outcome(receipt, project.root, request.max_diagnostics),
        **_compare_toolchains(receipt, service.drivers.get(project.root, "agda").version),
        "timedOut": receipt.verdict == "timeout",
        "timeoutSeconds": gate.timeout,
        "modulesChecked": None if is_silent and not modules else modules,
        "elapsedMs": milliseconds_since(task.began),
        "peakMemoryBytes": receipt.peak_memory_bytes,
        "gate": {
            "source": "agentkit",
            "target": gate.name,
            **({} if receipt.checker else {"checksProofs": False}),
            "searchedFrom": project.root,
            **({"makefile": makefile} if makefile else {}),
            "log": receipt.log,
        },
        "project": {"root": project.root},
        **({"run": receipt.describe()} if request.verbose else {}),
    }


def _describe_outcome(receipt: Receipt, root: Path, cap: int) -> Answer:
    # Warnings alone would make a command that broke look like one that judged the proofs.
    broke = receipt.exit_code != 0 and not receipt.errors
    diagnostics = [] if broke else [_absolute(each, root) for each in receipt.diagnostics]
    answer = describe_diagnostics(diagnostics, cap)
    if diagnostics:
        answer["diagnosticsTotal"] = receipt.errors + sum(receipt.warnings.values())
    if errors := [each for each in diagnostics if each.severity == "error"]:
        (first,) = describe_diagnostics(errors, 1)["diagnostics"]
        file = first.get("file")
        module = file and find_library(Path(file), root).module_name(Path(file))
        answer |= {"firstError": first, "failingFile": file, "failingModule": module}
    if receipt.verdict == "contradicted":
        answer["maskedFailure"] = True
    if broke or errors:
        answer["outputTail"] = _end_of_log(receipt) or "The command printed nothing."
    findings = sorted(receipt.findings, key=lambda each: each.rule not in receipt.contradicted_by)
    coverage = receipt.coverage
    return {
        **answer,
        "findings": msgspec.to_builtins(findings[:MAX_FINDINGS]),
        "coverage": coverage and {"checked": coverage.checked, "total": coverage.total},
    }


def _compare_toolchains(receipt: Receipt, ours: str | None) -> Answer:
    """The gate's command may name an Agda of its own, and then the two can disagree on a file."""
    theirs = receipt.checker_version if receipt.checker == "agda" else None
    if not (ours and theirs) or theirs.partition("-")[0] == ours:
        return {}
    remedy = "Set `server.agda` in agentkit.yaml to the Agda that the gate runs."
    return {"toolchainMismatch": {"gate": theirs, "server": ours, "remedy": remedy}}


def _absolute(diagnostic: Diagnostic, root: Path) -> Diagnostic:
    return msgspec.structs.replace(diagnostic, file=diagnostic.file and str(root / diagnostic.file))


def _end_of_log(receipt: Receipt) -> str:
    with Path(receipt.log or os.devnull).open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 4 * TAIL_CHARACTERS))
        lines = log.read().decode(errors="replace").splitlines()
    return tail([line for line in lines if receipt.id not in line]).strip()


TOOLS = {
    "check_project": Tool(
        CheckProject,
        check_project,
        f"{VERDICT} The project's audited gate, with the `receipt` to cite. Only this shows that "
        "the work is done. It can take minutes.",
        read_only=False,
        checker=None,
    ),
}
