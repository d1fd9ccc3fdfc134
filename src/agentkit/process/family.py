"""A command in a session of its own, which ends whole: on a timeout, or if agentkit is killed."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil

CHUNK_BYTES = 1 << 16
TICK_SECONDS = 0.05
GRACE_SECONDS = 2.0
"""Between SIGTERM and SIGKILL."""
DRAIN_SECONDS = 1.0
"""How long what the command left in the background may go on writing."""

# `read` returns when agentkit closes the pipe, which the kernel does even after SIGKILL.
_WATCHDOG = 'read -r group && { read -r done || kill -s KILL -- "-$group"; }'


class Ending(NamedTuple):
    exit_code: int
    seconds: float
    stopped: bool
    cpu_seconds: float | None
    """None after a stop, when the use of the unfinished processes goes uncounted."""
    peak_memory_bytes: int | None


class Supervised:
    def __init__(self, arguments: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            bufsize=0,
        )
        self.began = time.monotonic()
        self._process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert self._process.stdout and self._watchdog.stdin
        self._watchdog.stdin.write(b"%d\n" % self._process.pid)
        self._pipe = self._process.stdout
        self._poller = select.poll()
        self._poller.register(self._pipe, select.POLLIN)
        self._open = True
        self._ending: Ending | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._open or self._ending is None:
            self._signal(signal.SIGKILL, self._family())
        else:
            self._signal(signal.SIGKILL, [])
        self._process.wait()
        self._pipe.close()
        self._watchdog.communicate(b"done\n")

    @property
    def ending(self) -> Ending:
        assert self._ending, "known once `output` is exhausted"
        return self._ending

    def output(self, should_stop: Callable[[], bool]) -> Iterator[bytes]:
        """Everything that it prints. An empty chunk marks a moment of silence."""
        while not self._reaped(stopped=False):
            if should_stop():
                yield from self._stop()
                break
            yield self._read()
        # The time that the reader takes is not the background's.
        waited = 0.0
        while self._open and waited < DRAIN_SECONDS:
            began = time.monotonic()
            chunk = self._read()
            waited += max(time.monotonic() - began, 0.005)
            yield chunk

    def _stop(self) -> Iterator[bytes]:
        family = self._family()
        self._signal(signal.SIGTERM, family)
        deadline = time.monotonic() + GRACE_SECONDS
        while (not self._reaped(stopped=True) or self._open) and time.monotonic() < deadline:
            yield self._read()
        self._signal(signal.SIGKILL, family + self._family())
        while not self._reaped(stopped=True):
            yield self._read()

    def _read(self) -> bytes:
        if not self._open:
            time.sleep(0.002)
            return b""
        if not self._poller.poll(TICK_SECONDS * 1000):
            return b""
        chunk = os.read(self._pipe.fileno(), CHUNK_BYTES)
        self._open = bool(chunk)
        return chunk

    def _reaped(self, stopped: bool) -> bool:
        if self._ending is None:
            pid, status, usage = os.wait4(self._process.pid, os.WNOHANG)
            if pid == 0:
                return False
            code = self._process.returncode = os.waitstatus_to_exitcode(status)
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            self._ending = Ending(
                exit_code=128 - code if code < 0 else code,
                seconds=round(time.monotonic() - self.began, 3),
                stopped=stopped,
                cpu_seconds=None if stopped else round(usage.ru_utime + usage.ru_stime, 3),
                peak_memory_bytes=None if stopped else peak,
            )
        return True

    def _family(self) -> list[psutil.Process]:
        """The session and its descendants: `timeout` and `setsid` each leave the group."""
        members = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self._process.pid:
                    members.append(psutil.Process(pid))
        family = set(members)
        pids = {member.pid for member in members}
        for member in members:
            with suppress(psutil.Error):
                if member.ppid() not in pids:
                    family.update(member.children(recursive=True))
        return list(family)

    def _signal(self, number: int, family: list[psutil.Process]) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)
        for member in family:
            with suppress(OSError, psutil.Error):
                if os.getpgid(member.pid) != self._process.pid:
                    member.send_signal(number)
