"""SIGKILL at seeded random points. `make stress` raises the number to 200."""

import os
import random
import signal
import subprocess
import time

import psutil

KILLS_EACH = int(os.environ.get("STRESS_KILLS", "15")) // 5


class Killer:
    """Runs a command once to time it. After that it kills each run on its way."""

    def __init__(self, repository, program=("agentkit",), kills=KILLS_EACH):
        self._repository, self._program, self._kills = repository, program, kills
        self._random, self._seconds = random.Random(8), None

    def run(self, *arguments):
        began, mark = time.monotonic(), os.urandom(8).hex()
        with subprocess.Popen(
            [*self._program, *map(str, arguments)],
            cwd=self._repository.root,
            env={**os.environ, "STRESS_MARK": mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                # The first half of a run is Python starting, where a kill proves nothing.
                code = process.wait(self._seconds and self._seconds * self._random.uniform(0.5, 1))
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
            else:
                assert code == 0
                self._seconds = time.monotonic() - began
        assert_none_left(mark)
        return process.returncode != 0

    def kills(self, arguments):
        """Yields after every run, until enough of them were killed. Takes a round's number."""
        rounds = killed = 0
        while killed < self._kills:
            killed += self.run(*arguments(rounds))
            rounds += 1
            yield


def assert_none_left(mark):
    """Of the processes that inherited this `STRESS_MARK`. The watchdog needs a moment."""
    deadline = time.monotonic() + 30
    while left := [
        each.info["cmdline"]
        for each in psutil.process_iter(["environ", "cmdline"])
        if (each.info["environ"] or {}).get("STRESS_MARK") == mark
    ]:
        assert time.monotonic() < deadline, left
        time.sleep(0.05)
