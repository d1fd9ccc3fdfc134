"""What lies beside a run in the store: its plan, and each finished attempt with its files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from agentkit.bench.job import Result
from agentkit.bench.solver import SolverOptions
from agentkit.errors import AgentkitError, FileError, refuse_newer
from agentkit.files import try_lock
from agentkit.runs.access import make_folder, write_stored
from agentkit.runs.benchmark import Attempt
from agentkit.runs.location import FILES_FOLDER
from agentkit.runs.record import Moment
from agentkit.runs.store import Store

PLAN_FORMAT_VERSION = 1

_PLAN, _OUTCOME = "plan.json", "outcome.json"


class Request(Struct, frozen=True, kw_only=True):
    """What was asked. A run is resumed only for the very same."""

    suite_digest: str
    corpus_digest: str
    ids: tuple[str, ...]
    solver: SolverOptions
    control: bool


class Plan(Struct, frozen=True, kw_only=True):
    version: int = PLAN_FORMAT_VERSION
    started: Moment
    suite: str
    """The path of its index."""
    request: Request
    rejudges: str | None = None
    """The run whose final files are judged again."""


class AttemptFiles:
    def __init__(self, store: Store, run_id: str) -> None:
        self.run_id = run_id
        found = (folder / run_id for folder in store.folders(FILES_FOLDER))
        self.folder = next(filter(Path.is_dir, found), store.root / FILES_FOLDER / run_id)

    def plan(self) -> Plan | None:
        """None unless `bench run` made the run, in this repository."""
        if not (file := self.folder / _PLAN).is_file():
            return None
        try:
            fields = msgspec.json.decode(file.read_bytes(), type=dict[str, object])
            refuse_newer(file, msgspec.convert(fields.get("version"), int), PLAN_FORMAT_VERSION)
            return msgspec.convert(fields, Plan)
        except msgspec.MsgspecError as error:
            raise FileError(file, None, str(error), "Remove its folder.") from error

    def save_plan(self, plan: Plan) -> None:
        write_stored(self.folder / _PLAN, msgspec.json.encode(plan))

    @contextmanager
    def held(self) -> Iterator[None]:
        with (make_folder(self.folder) / "lock").open("ab") as lock:
            if not try_lock(lock.fileno()):
                remedy = "Wait for it, or begin another with --fresh."
                raise AgentkitError(f"{self.run_id} is running in another process", remedy)
            yield

    def attempt(self, obligation: str) -> Attempt | None:
        """None if it has not finished."""
        with suppress(FileNotFoundError, msgspec.MsgspecError):
            return msgspec.json.decode((self._of(obligation) / _OUTCOME).read_bytes(), type=Attempt)
        return None

    def final(self, obligation: str) -> Result:
        if (attempt := self.attempt(obligation)) is None:
            cause = f"{self.run_id} holds no finished attempt at {obligation}"
            raise AgentkitError(cause, "Resume the run first.")
        files = (each for each in self._of(obligation).iterdir() if each.name != _OUTCOME)
        return Result(attempt, {each.name: each.read_bytes() for each in files})

    def save(self, result: Result) -> None:
        """The outcome comes last, so that an attempt is either whole or not finished."""
        folder = self._of(result.attempt.obligation)
        (folder / _OUTCOME).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        for name, content in result.files.items():
            write_stored(folder / Path(name).name, content)
        write_stored(folder / _OUTCOME, msgspec.json.encode(result.attempt))

    def _of(self, obligation: str) -> Path:
        return self.folder / "attempts" / obligation


def unfinished_run(store: Store, request: Request) -> AttemptFiles | None:
    """The latest that was asked the same, and was stopped before its end."""
    begun = {
        e.parent.name for folder in store.folders(FILES_FOLDER) for e in folder.glob(f"*/{_PLAN}")
    }
    for run_id in sorted(begun.difference(store.ids()), reverse=True):
        plan = (files := AttemptFiles(store, run_id)).plan()
        if plan and plan.request == request and not plan.rejudges:
            return files
    return None
