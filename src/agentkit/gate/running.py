"""Running a gate and writing its receipt."""

import itertools
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from msgspec import structs

from agentkit.checkers import CHECKERS
from agentkit.checkers.diagnostics import Diagnostic
from agentkit.gate.definition import Gate
from agentkit.gate.sources import working_snapshot
from agentkit.project.git import clean_environment
from agentkit.project.project import Project
from agentkit.runs.identity import current_session, is_scripted, new_run_id, now
from agentkit.runs.receipt import Receipt
from agentkit.runs.record import Finding
from agentkit.runs.store import Store

CONTRADICTED, TIMED_OUT, COULD_NOT_RUN = 123, 124, 125
MAX_DIAGNOSTICS = 50


def run_gate(project: Project, gate: Gate) -> Receipt:
    store = Store(project.checkout)
    before = working_snapshot(project)
    started = now()
    run_id = new_run_id("gate", started)
    log = store.folder("logs") / f"{run_id}.log"
    receipt = Receipt(
        id=run_id,
        started=started,
        project=project.checkout.name(),
        session=current_session(),
        scripted=is_scripted(),
        verdict="running",
        acceptance=gate.name is not None,
        gate=gate.name,
        command=gate.command,
        launcher=gate.launcher,
        checker=gate.profile.checker,
        tree=before and before.tree,
        sources=before and before.sources,
        head=project.checkout.head(),
        branch=project.checkout.branch(),
        worktree=str(project.root),
        log=str(log),
    )
    store.save(receipt)
    receipt = _execute(receipt, gate, project.root, log)
    after = working_snapshot(project)
    if receipt.verdict == "green" and (after and after.sources) != receipt.sources:
        changed = Finding(rule="sources-changed", message="The sources changed during the run.")
        receipt = structs.replace(receipt, verdict="contradicted", findings=(changed,))
    store.save(receipt)
    return receipt


def exit_status(receipt: Receipt) -> int:
    """What `agentkit gate` exits with."""
    if receipt.verdict == "contradicted":
        return CONTRADICTED
    return COULD_NOT_RUN if receipt.exit_code is None else receipt.exit_code


def _execute(receipt: Receipt, gate: Gate, root: Path, log: Path) -> Receipt:
    began = time.monotonic()
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*shlex.split(gate.launcher or ""), "sh", "-c", gate.command],
            cwd=root,
            env=clean_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        _, status, usage = os.wait4(process.pid, 0)
    code = process.returncode = os.waitstatus_to_exitcode(status)
    return structs.replace(
        receipt,
        verdict="green" if code == 0 else "red",
        exit_code=128 - code if code < 0 else code,
        seconds=round(time.monotonic() - began, 3),
        cpu_seconds=round(usage.ru_utime + usage.ru_stime, 3),
        peak_memory_bytes=usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
        diagnostics=_errors(gate, root, log) if code else (),
    )


def _errors(gate: Gate, root: Path, log: Path) -> tuple[Diagnostic, ...]:
    if gate.profile.checker is None:
        return ()
    with log.open(encoding="utf-8", errors="replace") as lines:
        found = CHECKERS[gate.profile.checker].parse_diagnostics(line.rstrip() for line in lines)
        errors = (each.relative_to(root) for each in found if each.severity == "error")
        return tuple(itertools.islice(errors, MAX_DIAGNOSTICS))
