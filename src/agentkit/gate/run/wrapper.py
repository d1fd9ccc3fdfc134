"""A thin wrapper around the checker, first on PATH, that records each start and exit.

A checker's `watch` script ends the wrapper. It has `$program`, `$real` and the arguments, and
`$AGENTKIT_JOBS` if the profile lets a cold run work in parallel. It calls
`begin "$@"` for a start that counts, may then write `$run/output`, and calls `finish STATUS`.
"""

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agentkit.checkers.checker import Checker, Invocation
from agentkit.errors import FileError
from agentkit.files import write_atomically
from agentkit.runs.access import account_folder
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store

# The wrapper outlives the run, since a build may remember its path. It then only passes on.
_WRAPPER = r"""#!/bin/sh
# Written by agentkit. During a gate, this records how the real program exits.
program={program} here={here} inquiry={inquiry} journal=$AGENTKIT_JOURNAL
rest=${{PATH#*"$here:"}}
if [ "$rest" = "$PATH" ]; then
  rest=${{AGENTKIT_PATH:-$PATH}}
else
  PATH=${{PATH%%"$here:"*}}$rest
fi
real=$(PATH=$rest; command -v "$program") && ! [ "$real" -ef "$0" ] ||
  {{ echo "$program: not found" >&2; exit 127; }}
[ -d "$journal" ] || exec "$real" "$@"
mkdir "$journal/asked" 2>/dev/null && "$real" {version} >"$journal/version" 2>&1 </dev/null
begin() {{
  run=$(mktemp -d "$journal/run.XXXXXX") || exec "$real" "$@"
  printf '%s\0' "$(pwd -P)" "$program" "$@" >"$run/call"
  printf '%s' "$real" >"$run/program"
  trap inquire EXIT
}}
inquire() {{
  status=$?
  [ "$status" = 0 ] && [ "$inquiry" ] && mkdir "$journal/inquired" 2>/dev/null &&
    "$real" $inquiry >"$journal/answer" 2>&1 </dev/null
  exit "$status"
}}
finish() {{
  echo "$1" >"$run/exit"
  exit "$1"
}}
"""


class Watch:
    def __init__(
        self,
        checker: Checker,
        wrappers: dict[str, Path],
        journal: Path,
        far_journal: Path | None = None,
    ) -> None:
        """A remote host writes `far_journal`, which must be fetched to `journal` to be read."""
        self._written_to = far_journal or journal
        self._checker = checker
        self._wrappers = wrappers
        self._journal = journal

    def preamble(self) -> str:
        """Shell for inside the launcher, whose own hook may put another checker first."""
        journal = shlex.quote(str(self._written_to))
        steps = [f'export AGENTKIT_JOURNAL={journal} AGENTKIT_PATH="$PATH"']
        # Only where the real one is, so that a build that looks for it finds what it would.
        steps += [
            f"command -v {program} >/dev/null 2>&1 && PATH={shlex.quote(str(folder))}:$PATH"
            for program, folder in self._wrappers.items()
        ]
        return "".join(f"{step}; " for step in [*steps, "export PATH"])

    def is_busy(self) -> bool:
        return any(not (run / "exit").exists() for run in self._journal.glob("run.*"))

    def first_start_ns(self) -> int | None:
        return min((call.stat().st_mtime_ns for call in self._calls()), default=None)

    def invocations(self) -> list[Invocation]:
        """In the order of their starts."""
        calls = sorted(self._calls(), key=lambda call: call.stat().st_mtime_ns)
        return [_read_invocation(call) for call in calls]

    def version(self) -> str | None:
        found = self._checker.version.search(_text(self._journal / "version"))
        return found[1][:40] if found else None

    def was_started(self) -> bool:
        """Even if only to print its version."""
        return (self._journal / "asked").exists()

    def answer(self) -> str:
        return _text(self._journal / "answer")

    def programs(self) -> list[Path]:
        """Those that it passed on to, as the launcher's PATH has them."""
        found = {_text(call.with_name("program")) for call in self._calls()}
        return [Path(path) for path in sorted(found) if path.startswith("/")]

    def _calls(self) -> Iterator[Path]:
        return self._journal.glob("run.*/call")


@contextmanager
def watching(store: Store, run_id: str, checker: Checker | None) -> Iterator[Watch | None]:
    if checker is None or os.pathsep in str(store.root):
        yield None
        return
    wrappers = {program: _install(store, program, checker) for program in checker.programs}
    _sweep(store)
    journal = store.folder("watch") / run_id
    journal.mkdir(mode=0o700)
    try:
        yield Watch(checker, wrappers, journal)
    finally:
        shutil.rmtree(journal, ignore_errors=True)


def wrapper_script(checker: Checker, program: str, folder: Path) -> str:
    opening = _WRAPPER.format(
        program=program,
        here=shlex.quote(str(folder)),
        inquiry=shlex.quote(checker.inquiry),
        version=checker.version_option,
    )
    return opening + checker.watch


def _install(store: Store, program: str, checker: Checker) -> Path:
    folder = account_folder(store.root, "wrappers") / program
    script, path = os.fsencode(wrapper_script(checker, program, folder)), folder / program
    if not (os.access(path, os.X_OK) and path.read_bytes() == script):
        write_atomically(path, script, mode=0o700)
    return folder


def _sweep(store: Store) -> None:
    """Remove the journals of gates that were killed."""
    for journal in store.folder("watch").iterdir():
        with suppress(FileError):
            run = store.find(journal.name)
            if isinstance(run, Receipt) and run.verdict == "interrupted":
                shutil.rmtree(journal, ignore_errors=True)


def _read_invocation(call: Path) -> Invocation:
    folder, program, *arguments = os.fsdecode(call.read_bytes()).split("\0")[:-1] or ["", ""]
    status = _text(call.with_name("exit")).strip()
    code = int(status) if status.isdecimal() else None
    return Invocation(Path(folder), program, tuple(arguments), code, call.with_name("output"))


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
