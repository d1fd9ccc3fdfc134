"""Attempts on a Dask cluster, whose machines all have this agentkit and the project at one path."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial
from importlib.util import find_spec

from agentkit import __version__
from agentkit.bench.attempt import attempt, cause_of
from agentkit.bench.job import Job, Result, Scheduler, anomaly
from agentkit.errors import AgentkitError
from agentkit.terminal import warn

_CONNECT_SECONDS = 10


def on_cluster(address: str) -> Scheduler:
    if not find_spec("distributed"):
        raise AgentkitError(
            "--scheduler needs Dask", "In agentkit's clone, run: pip install '.[cluster]'"
        )
    return partial(_results, address)


def _results(address: str, jobs: Sequence[Job]) -> Iterator[Result]:
    """Dask hands a dead worker's attempts to another. Closing the client drops the unstarted."""
    from distributed import Client, KilledWorker, as_completed
    from distributed.comm import get_address_host_port

    # It would print a traceback for each try to reach a lost scheduler.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # A client with a malformed one hangs as it closes.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AgentkitError(
            f"cannot reach the scheduler: {error}",
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786.",
        ) from error
    with client:
        if not client.nthreads():
            warn("agentkit: the scheduler has no worker yet. The run waits for one.")
        waiting = {
            client.submit(_attempt, job, __version__, pure=False, priority=-position): job
            for position, job in enumerate(jobs)
        }
        for future in as_completed(list(waiting), loop=client.loop):
            job = waiting.pop(future)
            try:
                result = future.result()
            except KilledWorker:
                result = anomaly(job, "Each worker that began it died.")
            except CancelledError as error:
                raise AgentkitError(
                    "the scheduler was lost", "Start it, and run the same command again."
                ) from error
            except Exception as error:  # An attempt raises nothing, so its worker is at fault.
                result = anomaly(job, cause_of(error))
            # While it is held, Dask would run the attempt again if its worker died.
            future.release()
            yield result


def _attempt(job: Job, version: str) -> Result:
    if version != __version__:
        return anomaly(job, f"Its worker has agentkit {__version__}, and not {version}.")
    return attempt(job)
