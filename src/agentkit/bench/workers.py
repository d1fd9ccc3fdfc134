"""Doing a run's work on this machine: in this process, or in one process for each job."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import NamedTuple, TypeVar

from agentkit.bench.station import close_stations
from agentkit.process.budget import MEGABYTE, shared_memory_bytes

LEAST_MEGABYTES = 1024
"""For one job."""

_Item = TypeVar("_Item")
_Done = TypeVar("_Done")


class Resources(NamedTuple):
    jobs: int = 1
    megabytes_each: int | None = None


def shared_out(jobs: int, megabytes: int | None) -> Resources:
    """Fewer jobs than were asked for, if the budget would starve them."""
    budget = megabytes or shared_memory_bytes() // MEGABYTE
    jobs = max(1, min(jobs, budget // LEAST_MEGABYTES))
    return Resources(jobs, budget // jobs)


def spread(
    work: Callable[[_Item], _Done],
    items: Sequence[_Item],
    workers: int,
    lost: Callable[[_Item, str], _Done],
) -> Iterator[_Done]:
    """The results as they come. `lost` makes one for an item whose worker died."""
    if min(workers, len(items)) <= 1:
        yield from map(work, items)
        return
    close_stations()  # A worker takes it over.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    waiting = list(reversed(items))
    # A pool for each worker, since one death breaks a whole pool.
    running: dict[Future[_Done], tuple[_Item, ProcessPoolExecutor]] = {}

    def begin(pool: ProcessPoolExecutor | None) -> None:
        pool = pool or ProcessPoolExecutor(1, context, _follow, (lifeline,))
        item = waiting.pop()
        running[pool.submit(work, item)] = item, pool

    with lifeline, held:
        for _ in range(min(workers, len(items))):
            begin(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item, pool = running.pop(future)
                has_died = isinstance(future.exception(), BrokenProcessPool)
                if waiting:
                    begin(None if has_died else pool)
                elif not has_died:
                    pool.submit(close_stations)
                    pool.shutdown()
                yield lost(item, "Its worker died.") if has_died else future.result()


def _follow(lifeline: Connection) -> None:
    """A worker ends with the run, even a killed one. Its watchdog then stops its checkers."""

    def end_with_the_run() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_run, daemon=True).start()
