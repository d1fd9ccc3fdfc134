"""`agentkit serve` on real stdio, driven by the official SDK's client from plain test code."""

import json
import os
import time
from contextlib import contextmanager, suppress
from functools import partial

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

ORDER = "src/Peano/Order.lagda.md"
EQUALITY = "src/Peano/Equality.lagda.md"
ADDITION = "src/Peano/Addition.lagda.md"

# Checking `slow` takes for ever in little memory. Normalising `grow 40 leaf` takes all there is.
RUNAWAY = """module Runaway where
open import Agda.Builtin.Nat
open import Agda.Builtin.Bool
open import Agda.Builtin.Equality
spin : Nat → Bool → Bool
spin zero b = b
spin (suc n) true = spin n (spin n true)
spin (suc n) false = false
data Tree : Set where
  leaf : Tree
  node : Tree → Tree → Tree
grow : Nat → Tree → Tree
grow zero t = t
grow (suc n) t = node (grow n t) (grow n t)
deep : Nat → Nat
deep zero = zero
deep (suc n) = suc (deep n) + 1
"""
SLOW = RUNAWAY + "slow : spin 60 true ≡ true\nslow = refl\n"
GREEDY = RUNAWAY + "greedy : deep 1000000000 ≡ 0\ngreedy = refl\n"

one_server = pytest.mark.parametrize("server", [("system-agda", "auto")], indirect=True, ids=[""])
"""For a test of agentkit's own part, in which Agda's version makes no difference."""


class Served:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def start(self, tool, progress=None, meta=None, **arguments):
        """A future of the call's result. Cancelling it cancels the call."""

        async def note(_progress, _total, message):
            progress.append(message)

        callback = None if progress is None else note
        call = partial(self.client.call_tool, progress_callback=callback, meta=meta)
        arguments = json.loads(json.dumps(arguments, default=str))
        return self.portal.start_task_soon(call, tool, arguments)

    def call(self, tool, **arguments):
        return answer_of(self.start(tool, **arguments), is_error=False)

    def error(self, tool, **arguments):
        return answer_of(self.start(tool, **arguments), is_error=True)


def answer_of(future, is_error=False):
    result = future.result(timeout=120)
    text = result.content[0].text
    assert result.is_error == is_error, text
    return json.loads(text)


@contextmanager
def serving(folder, mode="auto", env=None):
    environment = {**os.environ, **(env or {})}
    server = StdioServerParameters(command="agentkit", args=["serve"], cwd=folder, env=environment)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
    ):
        yield Served(portal, client)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def descendants_with(word, pid=None):
    """The descendants, by default of this process, whose command line holds the word."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if str(word) in " ".join(process.cmdline()):
                found.append(process)
    return found


def is_gone(process):
    try:
        # Its first thread shows as a zombie while the others are still ending.
        return not process.is_running() or (
            process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        )
    except psutil.NoSuchProcess:
        return True
