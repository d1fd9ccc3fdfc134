"""Every prover's driver, by its checker's name. A new one is a package and a line below."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

from agentkit.checkers.registry import CHECKERS, DEFAULT_CHECKER
from agentkit.drivers.agda.driver import AgdaDriver
from agentkit.drivers.base import Driver
from agentkit.drivers.errors import Refusal
from agentkit.drivers.narya.driver import NaryaDriver
from agentkit.drivers.types import Overrides
from agentkit.project.checkout import Checkout
from agentkit.project.git import ask_git
from agentkit.project.worktrees import Worktrees

DRIVERS: dict[str, Callable[[Path, Worktrees, Overrides], Driver]] = {
    "agda": AgdaDriver,
    "narya": NaryaDriver,
}


class Drivers:
    """A project's drivers: one for each worktree and prover, made on first need."""

    def __init__(self, checkout: Checkout, overrides: Overrides | None = None) -> None:
        self._overrides = overrides or Overrides()
        self._checkout = checkout
        self.worktrees = Worktrees(checkout)
        self._drivers: dict[tuple[Path, str], Driver] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def get(self, worktree: Path, checker: str) -> Driver:
        with self._lock:
            if (worktree, checker) not in self._drivers:
                self._drivers[worktree, checker] = DRIVERS[checker](
                    worktree, self.worktrees, self._overrides
                )
            return self._drivers[worktree, checker]

    def for_file(self, file: Path, worktree: Path | None = None) -> Driver:
        """By the file's suffix. `worktree` saves looking up which one holds it."""
        if (worktree := worktree or self.worktrees.owner(file)) is None:
            raise Refusal(f"{file} is outside this project", "Name a file in one of its worktrees.")
        for checker in DRIVERS:
            if file.name.endswith(CHECKERS[checker].suffixes):
                return self.get(worktree, checker)
        suffixes = ", ".join(each for name in DRIVERS for each in CHECKERS[name].suffixes)
        raise Refusal(f"no driver reads {file}", f"Name a file that ends in one of {suffixes}.")

    def checkers_used(self) -> list[str]:
        """Those whose sources the project holds. Where none is seen, as in a new one, Agda."""
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        files = (ask_git(self._checkout.root, *listing) or "").split("\0")
        return [
            name
            for name, checker in CHECKERS.items()
            if any(file.endswith(checker.suffixes) for file in files)
        ] or [DEFAULT_CHECKER]

    def main_checker(self) -> str:
        """The one whose sources are indexed."""
        used = (name for name in self.checkers_used() if name in DRIVERS)
        return next(used, DEFAULT_CHECKER)

    def close_idle(self) -> None:
        for driver in self.in_use():
            driver.close_idle()

    def close(self) -> None:
        """Only once no call is running."""
        for driver in self.in_use():
            driver.close()

    def in_use(self) -> list[Driver]:
        with self._lock:
            return list(self._drivers.values())
