"""A receipt: one run of a gate, bound to the tree that it judged."""

import os
import stat
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, Self

from msgspec import Struct, structs

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.checkers.registry import checking_programs
from agentkit.files import try_lock
from agentkit.runs.facts import Fact
from agentkit.runs.receipt_facts import receipt_facts
from agentkit.runs.record import Badge, Finding, Record
from agentkit.runs.redaction import Disclosure, scrub
from agentkit.runs.variables import variable_digest

Verdict = Literal["green", "red", "contradicted", "timeout", "running", "interrupted"]
Cause = Literal[
    "proof",
    "heap",
    "killed",
    "missing-library",
    "missing-program",
    "usage",
    "encoding",
    "checker-bug",
    "other",
]

OUTSIDE_TREE = "outside-tree"
"""The rule of the finding that the checker could read a file that no commit would hold."""

CAUSES: dict[Cause, str] = {
    "proof": "the checker rejected the sources",
    "heap": "the checker ran out of memory, so the proofs were not judged",
    "killed": "a signal ended it, so the proofs were not judged",
    "missing-library": "a library or an imported module was not found",
    "missing-program": "a program was not found, or could not start",
    "usage": "the checker was called with a wrong option or file",
    "encoding": "the checker could not print Unicode in its locale",
    "checker-bug": "the checker reported an internal error",
    "other": "the command failed, and its log has the reason",
}

OTHER_SESSION = "other session"
"""How a report marks a receipt that it reused from another session."""

# The words of a command that name nothing of the project's own.
_COMMON_WORDS = frozenset(
    {*checking_programs(), "make", "nix"}
    | {"all", "build", "check", "develop", "test", "--command", "&&"}
)


class Coverage(Struct, frozen=True, kw_only=True):
    checked: int
    total: int
    missing: tuple[str, ...] = ()
    """The unchecked files. `total - checked` is their number, even where this list is cut."""


class CheckerRun(Struct, frozen=True, kw_only=True):
    """One start of the checker, beneath the command."""

    command: str
    exit_code: int | None
    """None if it had not finished when the command ended."""
    expected_failure: bool = False
    folder: str = "."
    """Where it ran, from the worktree's root."""


class Receipt(Record, frozen=True, kw_only=True, tag="gate"):
    title = "Gate runs"
    identifies_session = True
    subjects = "gate receipt"
    supersedes = True

    verdict: Verdict
    exit_code: int | None = None
    """The command's own, whatever the verdict; None until it is known."""
    cause: Cause | None = None
    """Why the command or the checker failed. `CAUSES` has each in words."""
    acceptance: bool = False
    """Whether this was an audited run of one of the project's own gates."""
    gate: str | None = None
    """The gate's name; None for a command given after `--`."""
    primary: bool = True
    """False for the project's further gates, which do not stand in for its first."""
    staged: bool = False
    """Whether it judged the index, not the working tree."""
    strict: bool = False
    command: str
    launcher: str | None = None
    host: str | None = None
    """The machine that it ran on, in a copy of the checkout, if not the worktree's own."""
    why_unfinished: str | None = None
    """For a remote run whose outcome never came back."""
    profile: str | None = None
    checker: str | None = None
    checker_version: str | None = None
    checker_runs: tuple[CheckerRun, ...] = ()
    """The checker's own exits. Of very many, the failed ones are kept first."""
    make_error: int | None = None
    """The innermost exit code that make printed. It is read from text, unlike the others."""
    tree: str | None = None
    """The git tree that was judged; None outside a repository."""
    sources: str | None = None
    """A digest of that tree less its inert paths."""
    also_covers: tuple[str, ...] = ()
    """Digests of those sources together with untracked files that the run left unread."""
    untracked: tuple[str, ...] = ()
    """The first untracked files that it read, which are among its sources."""
    variables: dict[str, str] = {}
    """The environment variables that were set and could steer it, with digests of their values."""
    dependencies: tuple[str, ...] = ()
    """The folders outside the checkout from which the checker loaded files."""
    reads: str | None = None
    """Names the store's list of all that it read beyond its sources. None if that is not known."""
    configuration: str | None = None
    """A digest of the command, the launcher and the audit's settings."""
    toolchain: str | None = None
    """A digest of the lock files, and of the programs' file metadata."""
    toolchain_parts: dict[str, str] = {}
    """The same by name, so that a difference can be named."""
    head: str | None = None
    branch: str | None = None
    worktree: str | None = None
    checkout: str | None = None
    """The scratch checkout in which it ran, if it did not run in the worktree."""
    why_elsewhere: str | None = None
    why_not_reused: str | None = None
    """For a run that an earlier receipt could have stood in for."""
    seconds: float | None = None
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None
    """Of the largest single process."""
    interrupted_by: int | None = None
    """The number of the signal that stopped agentkit."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """The first errors, then the first warnings of each kind."""
    errors: int = 0
    """How many distinct errors the checker printed."""
    warnings: dict[str, int] = {}
    """Distinct warnings by kind, the commonest first."""
    finding_counts: dict[str, int] = {}
    """By rule. `findings` holds only the first of each."""
    contradicted_by: tuple[str, ...] = ()
    """The rules of the findings that make this no pass."""
    axioms_listed: bool | None = None
    """Whether the checker was asked for its axioms, or only text was scanned. None if it has no
    way to list them."""
    coverage: Coverage | None = None
    log: str | None = None
    stored_after: tuple[str, ...] | None = None
    """The receipts on the same sources that were stored before it. None if that is not known."""

    @property
    def passed(self) -> bool:
        """Whether this run passed the first gate. `verdict_for` weighs it against the others."""
        is_green = self.verdict == "green" and OUTSIDE_TREE not in self.finding_counts
        return self.acceptance and self.primary and is_green

    @property
    def is_running(self) -> bool:
        return self.verdict == "running"

    @property
    def is_judged(self) -> bool:
        """Whether the command ran to its end."""
        return self.verdict in ("green", "red", "contradicted")

    @property
    def covered_sources(self) -> tuple[str, ...]:
        return (self.sources, *self.also_covers) if self.sources else ()

    def covers(self, sources: str) -> bool:
        return sources in self.covered_sources

    def differing_variables(self) -> list[str]:
        """Those that steered it, and that this process has otherwise or not at all."""
        here = {variable_digest(name, self.id) for name in os.environ} if self.variables else ()
        return [name for name, digest in self.variables.items() if digest not in here]

    def with_current_status(self) -> Self:
        if self.is_running and _is_abandoned(self.log):
            return structs.replace(self, verdict="interrupted")
        return self

    def headline(self) -> str:
        return f"{self.verdict}: {self.command}"

    def brief_result(self) -> list[str | Badge]:
        if self.acceptance and self.primary:
            return [Badge(self.verdict)]
        return [Badge(self.verdict, muted=True), "not the acceptance gate"]

    def checkable_facts(self) -> Iterable[Fact]:
        return receipt_facts(self)

    def citation_notes(self, sessions: Sequence[str]) -> list[str]:
        notes: list[str] = [self.verdict]
        if not self.acceptance:
            notes.append("not an acceptance run")
        if self.session and self.session not in sessions:
            notes.append(OTHER_SESSION)
        return notes

    def finished_by(self, moment: datetime) -> str | None:
        """This gate, as a phrase, if it had ended by then."""
        if self.seconds is None or self.started + timedelta(seconds=self.seconds) > moment:
            return None
        return f"a gate with the verdict {self.verdict}"

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "reused": False}

    def discloses_names(self) -> bool:
        # Redaction for a private project drops the project together with every other name.
        return bool(self.project)

    def redacted(self, disclosure: Disclosure) -> Self:
        redact = _Redactor(disclosure, self.worktree)
        return structs.replace(
            self,
            project=redact.name(self.project),
            branch=redact.name(self.branch),
            profile=redact.name(self.profile),
            gate=self.gate and redact.command(self.gate),
            command=redact.command(self.command),
            launcher=self.launcher and redact.command(self.launcher),
            host=self.host and "another machine",
            why_unfinished=self.why_unfinished and "the other machine did not answer",
            checker_version=self.checker_version and redact.text(self.checker_version),
            checker_runs=tuple(
                structs.replace(
                    run, command=redact.command(run.command), folder=redact.name(run.folder) or "."
                )
                for run in self.checker_runs
            ),
            untracked=redact.names(self.untracked),
            variables={
                redact.name(name) or f"variable {number}": digest
                for number, (name, digest) in enumerate(self.variables.items(), 1)
            },
            dependencies=redact.names(self.dependencies),
            toolchain_parts={},
            worktree=None,
            checkout=None,
            why_elsewhere=redact.name(self.why_elsewhere),
            why_not_reused=redact.name(self.why_not_reused),
            log=None,
            diagnostics=tuple(map(redact.diagnostic, self.diagnostics)),
            findings=tuple(map(redact.finding, self.findings)),
            coverage=self.coverage and redact.coverage(self.coverage),
        )


def _is_abandoned(log: str | None) -> bool:
    """A gate locks its log while it runs, and makes it read-only once its verdict is stored.

    The lock dies with its holder, and unlike a process ID it can be seen from another sandbox.
    A read-only log means that the gate ended just after the running receipt was read.
    """
    try:
        descriptor = os.open(log or "", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return True
    try:
        is_free = try_lock(descriptor, shared=True)
        return is_free and bool(os.fstat(descriptor).st_mode & stat.S_IWUSR)
    except OSError:
        return False
    finally:
        os.close(descriptor)


class _Redactor:
    def __init__(self, disclosure: Disclosure, worktree: str | None) -> None:
        self._disclosure = disclosure
        self._worktree = worktree

    def text(self, text: str) -> str:
        return scrub(text.replace(f"{self._worktree}/", "") if self._worktree else text)

    def name(self, name: str | None) -> str | None:
        return self.text(name) if name and self._disclosure.names else None

    def names(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(self.name, names)))

    def command(self, command: str) -> str:
        if self._disclosure.names:
            return self.text(command)
        return " ".join(word if word in _COMMON_WORDS else "…" for word in command.split())

    def diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        # A checker's message quotes the source, and names files and modules as well.
        message = self.name(diagnostic.message) if self._disclosure.content else None
        return structs.replace(diagnostic, file=self.name(diagnostic.file), message=message or "")

    def finding(self, finding: Finding) -> Finding:
        message = self.name(finding.message) or ""
        return structs.replace(finding, file=self.name(finding.file), message=message)

    def coverage(self, coverage: Coverage) -> Coverage:
        return structs.replace(coverage, missing=self.names(coverage.missing))
