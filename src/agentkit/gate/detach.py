"""A gate that outlives the shell that started it."""

import json
import os
import time
from contextlib import suppress
from typing import NoReturn

from agentkit.errors import AgentkitError
from agentkit.gate.control import Control, cancelled_by_signals
from agentkit.gate.exit_codes import Outcome
from agentkit.gate.request import Request, judge
from agentkit.project.project import Project
from agentkit.runs.receipt import Receipt
from agentkit.runs.sessions import session_id
from agentkit.runs.store import Store

POLL_SECONDS = 0.1


def detach(project: Project, request: Request) -> Outcome:
    """Start the gate in a process of its own, and return once its receipt is stored."""
    session = session_id(Store(project.checkout))
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.setsid()
        # Twice, so that the gate is no descendant of a shell whose descendants may be killed.
        if os.fork() == 0:
            _run_detached(project, request, session, writing)
        os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    with os.fdopen(reading) as pipe:
        answer = json.loads(pipe.readline() or "{}")
    if "id" not in answer:
        raise AgentkitError(
            answer.get("cause", "the detached gate ended before it started"),
            answer.get("remedy", "Run it without `--detach`."),
        )
    return Outcome(load_receipt(Store(project.checkout), answer["id"]), answer["reused"])


def wait_for(store: Store, run_id: str, timeout: float | None = None) -> Receipt:
    """The finished receipt; or the running one, once `timeout` seconds have passed."""
    began = time.monotonic()
    while (receipt := load_receipt(store, run_id)).verdict == "running":
        if timeout is not None and time.monotonic() - began >= timeout:
            break
        time.sleep(POLL_SECONDS)
    return receipt


def load_receipt(store: Store, run_id: str) -> Receipt:
    if not isinstance(run := store.load(run_id), Receipt):
        raise AgentkitError(f"`{run_id}` is not a gate run", "Name a run whose ID starts `gate-`.")
    return run


def _run_detached(project: Project, request: Request, session: str | None, pipe: int) -> NoReturn:
    def tell(**answer: object) -> None:
        with suppress(OSError):  # Only the first answer is read.
            os.write(pipe, f"{json.dumps(answer)}\n".encode())

    try:
        # Whoever waits for the caller's output to close must not wait for the gate.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(nowhere, descriptor)
        os.closerange(3, pipe)
        os.closerange(pipe + 1, 1024)
        control = Control(session=session, on_start=lambda run: tell(id=run.id, reused=False))
        with cancelled_by_signals(control):
            outcome = judge(project, request, control)
        tell(id=outcome.receipt.id, reused=outcome.reused)
    except AgentkitError as error:
        tell(cause=error.cause, remedy=error.remedy)
    finally:
        os._exit(0)
