"""What a solver is given, and what it hands back. It never says whether it succeeded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import Struct

from agentkit.drivers.base import Driver
from agentkit.drivers.registry import Drivers
from agentkit.errors import AgentkitError
from agentkit.index.index import Index
from agentkit.process.task import Task
from agentkit.project.project import Project
from agentkit.runs.benchmark import Arm, Retrieval, Step
from agentkit.search.catalogue import Catalogue


class SolverOptions(Struct, frozen=True, kw_only=True):
    """The same for each attempt of a run. None leaves a limit to the solver."""

    name: str
    """A key of `SOLVERS`."""
    command: str | None = None
    """For the solver `command`."""
    arm: Arm | None = None
    model: str | None = None
    seconds: float | None = None
    max_turns: int | None = None
    max_cost_usd: float | None = None
    """For one attempt."""
    extra: dict[str, str] = {}
    """From `--set KEY=VALUE`: what only this solver understands."""

    def refuse_all_but(self, *taken: str) -> None:
        """A run would record an option that its solver ignores, and so mislead."""
        flags = {
            "--arm": self.arm,
            "--model": self.model,
            "--seconds": self.seconds,
            "--max-turns": self.max_turns,
            "--max-cost": self.max_cost_usd,
        } | {f"--set {key}": value for key, value in self.extra.items()}
        for flag, value in flags.items():
            if value is not None and flag not in taken:
                raise AgentkitError(f"the solver {self.name} takes no {flag}", "Leave it out.")


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """One attempt's copy of the library. The solver's answer is what it leaves in `file`."""

    id: str
    """The obligation's."""
    project: Project
    """The copy: a git repository without a commit."""
    file: Path
    holes: tuple[str, ...]
    """The names of the definitions to complete."""
    drivers: Drivers
    """The copy's. They are closed after the attempt."""
    library: Index
    """The modules that `file` may import. It starts no checker, and lacks `file` itself."""
    catalogue: Callable[[], Catalogue]
    """Of `library`. It takes a second or two."""
    excluded: tuple[str, ...]
    """The original and its twins, where they are still in reach. Using one is no solve."""
    control: bool
    """The original was left in on purpose, and `excluded` is empty."""
    seed_index: Callable[[], None]
    """Call it before the copy's own index is used, which then has only `file` to read."""
    gold: bytes | None = None
    """Only for a solver that `sees_gold`."""

    @property
    def driver(self) -> Driver:
        return self.drivers.for_file(self.file, self.project.root)


@dataclass(frozen=True, kw_only=True)
class Effort:
    """What an attempt took. None stands for "not known"."""

    ending: str | None = None
    """Why it stopped, such as `exhausted` or `turn limit`."""
    search_seconds: float | None = None
    """Without the checker's loads."""
    turns: int | None = None
    cost_usd: float | None = None
    tool_calls: Mapping[str, int] = field(default_factory=dict)
    probes: int | None = None
    retrieval: Retrieval | None = None
    steps: tuple[Step, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Kept beside the final file, by name: a transcript, or a whole ledger."""
    scripted: bool = False
    """A script stood in for the model."""


class Anomaly(AgentkitError):
    """Nothing was measured, as after a rate limit or a crash. A resumed run tries again."""

    def __init__(self, cause: str, remedy: str, effort: Effort | None = None) -> None:
        super().__init__(cause, remedy)
        self.effort = effort or Effort()


class Solver(Protocol):
    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        """Work on `sandbox.file`, within the options' limits. Any error makes an anomaly."""


class SolverKind(NamedTuple):
    make: Callable[[SolverOptions], Solver]
    """Called once before the run too, so it should refuse wrong options and missing programs."""
    spends_money: bool = False
    sees_gold: bool = False
    defaults: Callable[[SolverOptions], SolverOptions] = lambda options: options
    """Fills in its limits, so that the run can show and record them."""
