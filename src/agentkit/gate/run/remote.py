"""A gate's run on another machine, and the evidence that is brought back from it."""

import os
import re
import shlex
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from agentkit.gate.definition import Gate
from agentkit.gate.run.wrapper import Watch, wrapper_script
from agentkit.process.budget import Budget, shared_memory_bytes
from agentkit.process.child import Command
from agentkit.process.task import Task
from agentkit.project.editors import is_editors_file
from agentkit.project.git import GitError, git
from agentkit.project.trees import SUBMODULE_MODE
from agentkit.sources.roles import PathRoles
from agentkit.sources.snapshot import SourceListing
from agentkit.toolchain.launcher import launched
from agentkit.toolchain.remote.connection import Connection, reach
from agentkit.toolchain.remote.machine import ELSEWHERE
from agentkit.toolchain.remote.scripts import with_variables

TRANSFER_SECONDS = 600

# Its lists are made after the command, in the same connection, and fetched with the journal.
_AROUND_COMMAND = r"""
find "${run%/*}" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} + 2>/dev/null
mkdir -p "$run/journal" && env -0 >"$run/variables"
sh -c "$command"
status=$?
first=$(ls -tr "$run"/journal/run.*/call 2>/dev/null | head -n 1)
if [ "$first" ]; then find . -type f -cnewer "$first" -print0; fi >"$run/rewritten"
find . ! -type d -print0 >"$run/present"
exit "$status"
"""


@dataclass(frozen=True)
class RemoteEvidence:
    variables: dict[str, str]
    """The environment in which the launcher started there."""
    changed: list[str]
    """Sources that differ there from here, or were written to after the checker started."""
    strays: tuple[str, ...]
    """Files that only the copy has, and that the run could have rested on."""
    foreign: tuple[Path, ...]
    """Proofs from that machine's own folder at this checkout's path."""


class RemoteRun:
    """Its methods raise `ToolFailure` where the machine does not answer."""

    def __init__(
        self,
        gate: Gate,
        root: Path,
        worktree: Path,
        scratch: Path,
        cancel: threading.Event,
    ) -> None:
        """What is fetched goes to `scratch`, whose name is also that of the run's folder there."""
        self._gate, self._root, self._scratch, self._cancel = gate, root, scratch, cancel
        self._worktree = worktree
        assert gate.remote
        self._connection = Connection(reach(gate.remote, self._budget()), (root,), gate.profile)
        self._home = self._connection.machine.home_of(str(root))
        self._run = f"{self._home}/runs/{scratch.name}"

    def watch(self) -> Watch | None:
        if not (checker := self._gate.checker):
            return None
        journal = Path(self._run, "journal")
        return Watch(checker, self._wrappers(), self._scratch / "run/journal", journal)

    def gate_command(self, script: str) -> Command:
        connection, steps = self._connection, list(self._installation())
        if self._worktree != self._root:  # A scratch checkout starts warm.
            steps.append(connection.warming(self._worktree, "."))
        command = shlex.join(launched(self._gate.launcher, script))
        around = with_variables(_AROUND_COMMAND, run=self._run, command=command)
        return connection.command(["sh", "-c", around], [self._root], "\n".join(steps))

    def shell(self, script: str) -> Command:
        """In the copy as the run left it."""
        return self._connection.command(launched(self._gate.launcher, script))

    def fetch_evidence(self, before: SourceListing, roles: PathRoles) -> RemoteEvidence:
        """Afterwards the watch's journal can be read, with this machine's paths."""
        connection, run = self._connection, self._scratch / "run"
        connection.take(self._run, run, self._budget())
        kept = [*run.glob("journal/run.*/call"), *run.glob("journal/run.*/output")]
        texts = [_replace_contents(file, connection.paths.here(file.read_bytes())) for file in kept]
        self._fetch_libraries([file for file in kept if file.name == "output"])
        sent = set(connection.files_of(self._root))
        sources = _file_by_file(before, sent)
        differing = connection.differing(sources, self._scratch, self._budget())
        variables = (each.partition("=") for each in _entries(run / "variables"))
        return RemoteEvidence(
            variables={name: value for name, _, value in variables},
            changed=sorted({*differing, *(sources & _entries(run / "rewritten"))}),
            strays=self._strays(_entries(run / "present") - sources - sent, before, roles),
            foreign=self._foreign(texts, roles),
        )

    def _wrappers(self) -> dict[str, Path]:
        programs = self._gate.checker.programs if self._gate.checker else ()
        return {program: Path(self._home, "wrappers", program) for program in programs}

    def _installation(self) -> Iterable[str]:
        for program, folder in self._wrappers().items():
            assert self._gate.checker
            yield with_variables(
                'mkdir -p "${file%/*}" && printf %s "$text" >"$file.$$" && chmod 700 "$file.$$" '
                '&& mv -f "$file.$$" "$file" || exit',
                file=folder / program,
                text=wrapper_script(self._gate.checker, program, folder),
            )

    def _strays(self, others: set[str], before: SourceListing, roles: PathRoles) -> tuple[str, ...]:
        """As on this machine, an ignored file counts only if it is a proof."""
        suspects = {
            path
            for path in others
            if not (roles.is_generated(path) or roles.is_inert(path) or is_editors_file(path))
        }
        proofs = set(filter(roles.is_proof, suspects))
        rest = {path for path in suspects - proofs if not path.startswith(_inner_folders(before))}
        return tuple(sorted(proofs | (_unignored(self._root, rest) if before.tree else set())))

    def _foreign(self, texts: list[bytes], roles: PathRoles) -> tuple[Path, ...]:
        pattern = re.escape(f"{ELSEWHERE}{self._root}/") + r"[^\0\n)]*"
        named = {path for text in texts for path in re.findall(pattern, os.fsdecode(text))}
        # A compiled file's suffix starts with its source's.
        suffixes = roles.rules.proof_suffixes
        return tuple(Path(path) for path in sorted(named) if any(s in path for s in suffixes))

    def _fetch_libraries(self, outputs: list[Path]) -> None:
        """The audit reads the libraries' sources, which must be those that the checker loaded."""
        checker, folder = self._gate.checker, self._scratch / "libraries"
        if not (checker and checker.files_named):
            return
        ours = (f"{self._root}/", f"{ELSEWHERE}/")
        named = {
            path: sources
            for output in outputs
            for path, sources in checker.files_named(output).items()
            if not path.startswith(ours)
        }
        if not named:
            return
        wanted = [source for sources in named.values() for source in sources]
        self._connection.fetch(wanted, folder, self._budget())
        mention = re.compile(b"|".join(re.escape(os.fsencode(path)) for path in named))
        for output in outputs:
            text = mention.sub(lambda found: bytes(folder) + found[0], output.read_bytes())
            _replace_contents(output, text)

    def _budget(self) -> Budget:
        task = Task(cancelled=self._cancel)
        return Budget(task, TRANSFER_SECONDS, shared_memory_bytes(), "The transfer")


def _replace_contents(file: Path, contents: bytes) -> bytes:
    """Its time stays, since that tells the order of the checker's starts."""
    status = file.stat()
    file.write_bytes(contents)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    return contents


def _entries(file: Path) -> set[str]:
    return {each.removeprefix("./") for each in os.fsdecode(file.read_bytes()).split("\0") if each}


def _file_by_file(sources: SourceListing, sent: set[str]) -> set[str]:
    """With a submodule's files in its place."""
    inner = _inner_folders(sources)
    own = (path for path, entry in sources.files.items() if entry.mode != SUBMODULE_MODE)
    return {*own, *(path for path in sent if path.startswith(inner))}


def _inner_folders(sources: SourceListing) -> tuple[str, ...]:
    entries = sources.files.items()
    return tuple(f"{path}/" for path, entry in entries if entry.mode == SUBMODULE_MODE)


def _unignored(root: Path, paths: set[str]) -> set[str]:
    try:
        ignored = git(root, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(paths)))
    except GitError:  # It exits 1 where none is ignored.
        return paths
    return paths.difference(ignored.split("\0"))
