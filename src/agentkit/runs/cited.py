"""Cited runs: redacted copies with a digest, in `runs/` beside the reports."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from agentkit.errors import AgentkitError, FileError, NewerFormatError
from agentkit.files import write_atomically
from agentkit.runs.encoding import decode_fields, read_fields, run_from_fields
from agentkit.runs.identity import RUN_ID
from agentkit.runs.kinds import Run
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Kind, Store
from agentkit.terminal import warn


class AlteredRunError(FileError):
    """A cited run no longer matches its digest."""


class CitedRun(NamedTuple):
    run: Run
    digest: str


class CitedRuns:
    """The runs of one reports folder. With these a fresh clone can check every report."""

    def __init__(self, reports_folder: Path) -> None:
        self.folder = reports_folder / "runs"
        self._read: dict[str, CitedRun] = {}

    def ids(self) -> list[str]:
        return sorted(filter(RUN_ID.fullmatch, (path.stem for path in self.folder.glob("*.json"))))

    def path(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.json"

    def describe(self, run_id: str) -> str:
        """Where the copy lies, for a message."""
        return f"runs/{run_id}.json"

    def find(self, run_id: str) -> CitedRun | None:
        """The cited copy, if there is one. Raises if it is damaged, altered or too new."""
        if run_id not in self._read:
            if not RUN_ID.fullmatch(run_id) or not self.path(run_id).is_file():
                return None
            self._read[run_id] = _checked(self.path(run_id), read_fields(self.path(run_id)))
        return self._read[run_id]

    def runs(self, kind: type[Kind], among: Iterable[str] | None = None) -> Iterator[Kind]:
        """The sound copies of one kind. Warns of each that a newer release wrote."""
        for run_id in self.ids() if among is None else among:
            try:
                copy = self.find(run_id)
            except NewerFormatError as error:
                warn(f"agentkit: skipped {error.cause}. {error.remedy}")
            except FileError:
                continue  # `report check` says what is wrong with it.
            else:
                if copy and isinstance(copy.run, kind):
                    yield copy.run

    def cite(self, store: Store, run_id: str, disclosure: Disclosure) -> CitedRun:
        """Freeze a stored run and copy it here. A copy that exists is left as it is."""
        if not (cited := self.find(run_id)):
            return self.renew(store, run_id, disclosure)
        if disclosure.content and _lacks_content(cited.run, store.find(run_id), disclosure):
            warn(
                f"agentkit: {run_id} was cited without its content, and stays so. "
                f"`agentkit runs cite --renew {run_id}` copies it again."
            )
        return cited

    def renew(self, store: Store, run_id: str, disclosure: Disclosure) -> CitedRun:
        """Like `cite`, in place of any copy that exists."""
        with store.lock():
            run = load_finished(store, run_id)
            store.mark_cited(run_id)
        if run.session and disclosure.hidden and disclosure.hidden.search(run.session):
            # Salted, so that nobody can confirm a guess at the name.
            salted = os.fsencode(f"{store.root}\0{run.session}")
            run = msgspec.structs.replace(run, session=hashlib.sha256(salted).hexdigest()[:16])
        return self.add(run.redacted(disclosure))

    def add(self, redacted: Run) -> CitedRun:
        write_atomically(self.path(redacted.id), encode_cited(redacted))
        return CitedRun(redacted, _digest(msgspec.to_builtins(redacted)))


def encode_cited(redacted: Run) -> bytes:
    fields = msgspec.to_builtins(redacted)
    text = json.dumps({**fields, "digest": _digest(fields)}, indent=1, ensure_ascii=False) + "\n"
    # A lone surrogate comes out as its JSON escape, and so reads back the same.
    return text.encode(errors="backslashreplace")


def decode_cited(path: Path, data: bytes) -> CitedRun:
    return _checked(path, decode_fields(path, data))


def _lacks_content(copy: Run, stored: Run | None, disclosure: Disclosure) -> bool:
    if stored is None:
        return False
    return (
        stored.redacted(disclosure._replace(content=False)) == copy != stored.redacted(disclosure)
    )


def as_copied(store: Store, copies: Iterable[CitedRun], sessions: Sequence[str]) -> list[str]:
    """The sessions, and the names under which private copies give them."""
    stored = ((store.find(copy.run.id), copy.run.session) for copy in copies)
    return [*sessions, *(name for run, name in stored if run and name and run.session in sessions)]


def load_finished(store: Store, run_id: str) -> Run:
    run = store.load(run_id)
    if run.is_running:
        raise AgentkitError(
            f"{run_id} is still running, and a cited run never changes",
            f"Wait for it: agentkit runs wait {run_id}",
        )
    return run


def _checked(path: Path, fields: dict[str, Any]) -> CitedRun:
    digest = fields.pop("digest", None)
    if digest != _digest(fields):
        raise AlteredRunError(
            path,
            None,
            "the run does not match its digest, so it was changed after it was cited",
            "Restore it from git.",
        )
    return CitedRun(run_from_fields(path, fields), digest)


def _digest(fields: dict[str, Any]) -> str:
    # Over the stored values: neither line ends nor a later release's new fields change it.
    canonical = json.dumps(fields, sort_keys=True, separators=(",", ":"))
    return "sha256:" + hashlib.sha256(canonical.encode()).hexdigest()
