"""Refreshing the index for a command, with progress on stderr if that takes a while."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agentkit.index.index import Index
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.project import Project
from agentkit.terminal import printable, warn, write

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 10.0
"""Between lines, where they cannot be written over one another."""


def refreshed_index(project: Project) -> Index:
    with shown_task() as task:
        return Indexer(project).refresh(task)


@contextmanager
def shown_task() -> Iterator[Task]:
    task, finished = Task(), threading.Event()
    watcher = threading.Thread(target=_show, args=(task, finished), daemon=True)
    watcher.start()
    try:
        yield task
    finally:
        finished.set()
        watcher.join()


def _show(task: Task, finished: threading.Event) -> None:
    is_terminal = bool(sys.stderr and sys.stderr.isatty())
    pause, shown = _QUIET_SECONDS, None
    while not finished.wait(pause):
        if (activity := task.activity) != shown:
            if is_terminal:
                write(sys.stderr, f"\r\x1b[K{printable(activity)[:79]}")
            else:
                warn(activity)
        pause, shown = 0.2 if is_terminal else _LOG_SECONDS, activity
    if is_terminal and shown:
        write(sys.stderr, "\r\x1b[K")
