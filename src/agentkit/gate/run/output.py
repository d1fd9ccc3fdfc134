"""A command's output, read as it comes and in bounded memory."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from agentkit.checkers.checker import Checker
from agentkit.checkers.diagnostics import OPEN_PROOF, Diagnostic
from agentkit.gate.run.make import MakeOutput
from agentkit.gate.run.nix import out_of_nix
from agentkit.sources.globs import Globs

MAX_ERRORS = 50
MAX_WARNINGS_OF_A_KIND = 3
MAX_WARNING_KINDS = 30
MAX_MESSAGE_CHARACTERS = 2000
MAX_LINE_BYTES = 1 << 14
MAX_REMEMBERED = 200_000
"""Hashes, two for each diagnostic, to tell repeats. Past this, repeats are counted again."""
ALWAYS_PARSED_BYTES = 1 << 20

_ABSENT = ("command not found", "not found", "No such file or directory", "Permission denied")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
# `nix build --print-build-logs` puts the derivation's name first, and a failed build `>`.
_NIX_PREFIX = re.compile(r"^(?:[\w.+-]{1,100}|       )> ?")


class Markers:
    """Lines that the command's own shell prints inside a launcher, to show that it was reached."""

    def __init__(self, run_id: str) -> None:
        self._prefix = f"agentkit: {run_id}"
        self.started = False
        self.exit_code: int | None = None

    def around(self, script: str) -> str:
        say = f"printf '%s %s\\n' '{self._prefix}'"
        return f'{say} started; {script}; status=$?; {say} "exited $status"; exit $status'

    def read(self, line: str) -> bool:
        _, found, event = line.rpartition(f"{self._prefix} ")
        if found and event == "started":
            self.started = True
        elif found and (exited := re.fullmatch(r"exited (\d{1,3})", event)):
            self.exit_code = int(exited[1])
        return bool(found)


class OutputParser:
    def __init__(
        self,
        checker: Checker | None,
        roots: Sequence[Path],
        expected: Globs,
        markers: Markers,
        sources: Collection[str] = (),
    ) -> None:
        """`roots` are the checkout and then its siblings, which replayed warnings may name."""
        self._checker = checker
        self._own_root = roots[:1]
        self._deepest_first = sorted(roots, key=lambda root: len(root.parts), reverse=True)
        self._expected = expected
        self._sources = sources
        self._cues = (b"make", b"agentkit: ", *(checker.cues if checker else ()))
        self._absence = _absence_of(checker.programs) if checker else None
        self._seen: set[int] = set()
        self._shown_warnings: list[Diagnostic] = []
        self.markers = markers
        self.make = MakeOutput()
        self.errors: list[Diagnostic] = []
        self.error_count = 0
        self.warnings: Counter[str] = Counter()
        self.open_proofs: list[Diagnostic] = []
        """The warnings that say so, without their messages."""
        self.modules = 0
        self.module: str | None = None
        self.has_other_output = False
        """Whether anything but make and the launcher printed."""
        self.checker_is_absent = False

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return (*self.errors, *self._shown_warnings)

    def read(self, chunks: Iterable[bytes]) -> None:
        lines = self._noted(self._lines(chunks))
        for diagnostic in self._checker.parse_diagnostics(lines) if self._checker else ():
            self._add(diagnostic)
        for _ in lines:
            pass

    def _lines(self, chunks: Iterable[bytes]) -> Iterator[str]:
        pending, total, had_cue = b"", 0, False
        for chunk in filter(None, chunks):
            total += len(chunk)
            whole, newline, pending = (pending + chunk).rpartition(b"\n")
            pending = pending[:MAX_LINE_BYTES]
            if not newline:
                continue
            # A message may run on into the next chunk, which need hold no cue itself.
            has_cue = any(cue in whole for cue in self._cues)
            if has_cue or had_cue or total <= ALWAYS_PARSED_BYTES:
                yield from _decoded(whole)
            had_cue = has_cue
        if pending:
            yield from _decoded(pending)

    def _noted(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if "agentkit: " in line and self.markers.read(line):
                # What came before the start was the launcher's greeting.
                self.has_other_output &= self.markers.exit_code is not None
                continue
            if not self.make.read(line) and line:
                self.has_other_output = True
            if self._checker and (begun := self._checker.progress.match(line)):
                self.modules, self.module = self.modules + 1, begun[1]
            if self._absence and line.endswith(_ABSENT) and self._absence.search(line[-200:]):
                self.checker_is_absent = True
            yield line

    def _add(self, diagnostic: Diagnostic) -> None:
        # Most are repeats to the letter, which are quickly told.
        if not self._is_new(diagnostic):
            return
        is_error = diagnostic.severity == "error"
        diagnostic = out_of_nix(diagnostic, self._sources)
        for root in self._own_root if is_error else self._deepest_first:
            diagnostic = diagnostic.relative_to(root)
        # The first line only: whatever a recipe prints next runs on into the message.
        place = (diagnostic.file, diagnostic.line, diagnostic.column, diagnostic.end_column)
        key = (*place, diagnostic.code, diagnostic.message.partition("\n")[0])
        if (is_error and (diagnostic.file or "") in self._expected) or not self._is_new(key):
            return
        short = structs.replace(diagnostic, message=diagnostic.message[:MAX_MESSAGE_CHARACTERS])
        if is_error:
            self.error_count += 1
            self.errors += [short] if len(self.errors) < MAX_ERRORS else []
            return
        kind = diagnostic.code or "other"
        if kind == OPEN_PROOF and len(self.open_proofs) < MAX_REMEMBERED:
            self.open_proofs.append(structs.replace(diagnostic, message=""))
        if kind not in self.warnings and len(self.warnings) >= MAX_WARNING_KINDS:
            kind = "other"
        self.warnings[kind] += 1
        if self.warnings[kind] <= MAX_WARNINGS_OF_A_KIND:
            self._shown_warnings.append(short)

    def _is_new(self, item: Hashable) -> bool:
        if (key := hash(item)) in self._seen:
            return False
        if len(self._seen) < MAX_REMEMBERED:
            self._seen.add(key)
        return True


def _decoded(data: bytes) -> Iterator[str]:
    for line in _COLOUR.sub("", data.decode(errors="replace")).split("\n"):
        line = line.rstrip("\r")[:MAX_LINE_BYTES]
        yield _NIX_PREFIX.sub("", line) if ">" in line else line


def _absence_of(programs: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"(?:^|[ /])(?:{'|'.join(programs)}): (?:{'|'.join(_ABSENT)})$")
