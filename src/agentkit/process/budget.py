"""What a task may spend on a program, and the memory that all of its programs share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

import psutil

from agentkit.process.errors import LimitReached
from agentkit.process.task import Task

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Budget:
    """Counted from when this was made."""

    task: Task
    seconds: float
    memory_bytes: int
    program: str = "Agda"
    """Its name in messages."""
    began: float = field(default_factory=time.monotonic)

    def renewed(self) -> Self:
        """The same from now, for a task that had to wait its turn."""
        return replace(self, began=time.monotonic())

    def check_time(self) -> None:
        self.task.stop_if_cancelled()
        if time.monotonic() - self.began > self.seconds:
            raise LimitReached("time", f"{self.seconds:g} s", self.program)


@cache
def shared_memory_bytes() -> int:
    """What the checkers of one agentkit process may hold together."""
    return psutil.virtual_memory().total * 3 // 4


class MemoryPool:
    """The latest size of each child. When together they hold too much, one has to stop."""

    # A child that has not been measured for this long is waiting for a question.
    _IDLE_SECONDS = 1.0

    def __init__(self) -> None:
        self.capacity_bytes: int | None = None
        """Set where this process has only a share of the machine."""
        self._sizes: dict[int, tuple[int, float]] = {}

    @contextmanager
    def limited_to(self, capacity_bytes: int | None) -> Iterator[None]:
        before, self.capacity_bytes = self.capacity_bytes, capacity_bytes
        try:
            yield
        finally:
            self.capacity_bytes = before

    def charge(self, pid: int, resident: int, budget: Budget) -> None:
        """Raises if this child is over its own limit, or is the largest at work in a full pool."""
        now = time.monotonic()
        self._sizes[pid] = resident, now
        if resident > budget.memory_bytes:
            amount = f"{budget.memory_bytes // MEGABYTE:,} MB"
            raise LimitReached("memory", amount, budget.program)
        sizes = list(self._sizes.values())
        capacity = self.capacity_bytes or max(shared_memory_bytes(), budget.memory_bytes)
        largest = max(size for size, seen in sizes if now - seen < self._IDLE_SECONDS)
        if sum(size for size, _ in sizes) > capacity and resident == largest:
            amount = f"{capacity // MEGABYTE:,} MB, which {len(sizes)} checkers share"
            raise LimitReached("memory", amount, budget.program)

    def release(self, pid: int) -> None:
        self._sizes.pop(pid, None)


MEMORY = MemoryPool()
