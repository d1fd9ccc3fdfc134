"""What a reader should know about a pass. Under `--strict`, each of these fails it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentkit.checkers.checker import Checker
from agentkit.checkers.diagnostics import OPEN_PROOF
from agentkit.checkers.hazards import Hazard, PlacedHazard
from agentkit.gate.audit.axioms import passed_build
from agentkit.gate.audit.coverage import CheckedFiles
from agentkit.gate.run.execute import Execution, Job
from agentkit.project.git import GitError, git
from agentkit.project.trees import TreeEntry, commit_tree
from agentkit.runs.receipt import OUTSIDE_TREE
from agentkit.runs.record import Finding
from agentkit.terminal import counted
from agentkit.toolchain.nested import UNAUDITED_REMEDY, unaudited_proofs

MAX_SCANNED_BYTES = 16 * 1024 * 1024

_LINE_END = re.compile(r"\r\n?")


def findings(
    execution: Execution,
    files: CheckedFiles,
    new_files: list[str],
    repository: Path,
    head: str | None,
    axioms: Sequence[PlacedHazard] = (),
) -> list[Finding]:
    """Assumptions that are new since HEAD come first, and the older ones last."""
    new, old = _hazards(execution.job, repository, head)
    # What the checker says adds to the scan. Where both name one line, the scan says more.
    scanned = {(each.file, each.line) for each in (*new, *old)}
    told = [each for each in _open_proofs(execution) if (each.file, each.line) not in scanned]
    scanned |= {(each.file, each.line) for each in told}
    told += (each for each in axioms if (each.file, each.line) not in scanned)
    return [
        *new,
        *_of_the_checker(execution, files),
        *_as_findings([*_of_the_build(execution, files), *told]),
        *_of_the_files(execution, new_files),
        *old,
    ]


def _as_findings(hazards: list[PlacedHazard]) -> Iterator[Finding]:
    return (Finding(**each._asdict()) for each in dict.fromkeys(hazards))


def _open_proofs(execution: Execution) -> Iterator[PlacedHazard]:
    """A tactic can leave `sorry` in a proof whose text has no such word."""
    message = "The checker warns that this leaves a proof open."
    for each in execution.parsed.open_proofs:
        if execution.job.roles.is_audited(each.file or ""):
            yield PlacedHazard(OPEN_PROOF, message, each.file, each.line)


def _of_the_build(execution: Execution, files: CheckedFiles) -> Iterator[PlacedHazard]:
    if not (checker := execution.job.gate.checker):
        return
    build = passed_build(execution, files)
    given = {argument for each in build.invocations for argument in each.arguments}
    for flag in sorted(given & checker.unsafe_flags):
        yield PlacedHazard("unsafe-flag", f"The command passes the unsafe option `{flag}`.")
    yield from checker.scan_build(build)


def _of_the_checker(execution: Execution, files: CheckedFiles) -> Iterator[Finding]:
    job, coverage = execution.job, files.coverage
    checker = job.gate.checker
    if checker and coverage is None:
        seen = "did not say what it checked" if execution.invocations else "was not seen to run"
        yield Finding(
            rule="coverage-unknown" if execution.invocations else "checker-unseen",
            message=f"The checker {seen}, so coverage is unknown and only the exit code vouches "
            "for this run.",
        )
    if coverage and coverage.missing:
        number = coverage.total - coverage.checked
        yield Finding(
            rule="unchecked-files",
            message=f"The run never checked {number:,} of {counted(coverage.total, 'source file')}"
            ". Import them, or list them under `gate.exclude`.",
            file=coverage.missing[0],
        )
    if (
        job.gate.primary
        and not checker
        and (proofs := unaudited_proofs(job.root, job.roles.is_audited))
    ):
        yield Finding(
            rule="unaudited-proofs",
            message=f"The tree has {counted(len(proofs), 'proof file')}, but this gate knows no "
            f"checker, so only its exit code vouches for them. {UNAUDITED_REMEDY}",
            file=proofs[0],
        )
    for path in files.unlisted:
        yield Finding(
            rule=OUTSIDE_TREE,
            message="The checker can read this file, but no commit would hold it. Track it, or "
            "list it under `gate.outputs`.",
            file=path,
        )
    if not execution.invocations and execution.parsed.make.innermost_code:
        message = f"A recipe exited {execution.parsed.make.innermost_code}, and make went on."
        yield Finding(rule="ignored-error", message=message)


def _of_the_files(execution: Execution, new_files: list[str]) -> Iterator[Finding]:
    for path in filter(execution.job.roles.is_proof, execution.rewritten):
        message = "This file was written to after the checker started, and ended as it began."
        yield Finding(rule="source-rewritten", message=message, file=path)
    if new_files:
        yield Finding(
            rule="untracked-output",
            message=f"{counted(len(new_files), 'untracked file')} appeared during the run, so the "
            "receipt no longer fits the sources. Ignore them, or list them under `gate.outputs`.",
            file=new_files[0],
        )


def _hazards(job: Job, repository: Path, head: str | None) -> tuple[list[Finding], list[Finding]]:
    if not (checker := job.gate.checker):
        return [], []
    committed = commit_tree(repository, head).entries if head else {}
    unchanged = set(committed.values())
    new: list[Finding] = []
    old: list[Finding] = []
    for path, entry in job.place.before.files.items():
        is_read = path.endswith(checker.suffixes + checker.project_files)
        if not (is_read and job.roles.is_audited(path) and (job.root / path).is_file()):
            continue
        if (job.root / path).stat().st_size > MAX_SCANNED_BYTES:
            message = f"Larger than {MAX_SCANNED_BYTES:,} bytes, so not searched for assumptions."
            old.append(Finding(rule="not-scanned", message=message, file=path))
            continue
        found = _scan(checker, path, (job.root / path).read_bytes().decode(errors="replace"))
        is_as_committed = not found or entry in unchanged or job.place.before.snapshot is None
        known = Counter() if is_as_committed else _at_head(checker, repository, path, committed)
        for hazard, key in found:
            is_new = not is_as_committed and known[key] <= 0
            known[key] -= 1
            message = f"New since HEAD: {hazard.message}" if is_new else hazard.message
            finding = Finding(rule=hazard.rule, message=message, file=path, line=hazard.line)
            (new if is_new else old).append(finding)
    return new, old


def _scan(checker: Checker, path: str, text: str) -> list[tuple[Hazard, str]]:
    """Each hazard with what it is known by when it moves: its line, and a block's contents."""
    text = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
    hazards = list(checker.scan(path, text))
    lines = text.split("\n") if hazards else []
    return [(hazard, f"{hazard.message}\n{_block(lines, hazard.line)}") for hazard in hazards]


def _block(lines: list[str], number: int) -> str:
    first, *following = lines[number - 1 : number + 100]
    depth = len(first) - len(first.lstrip())
    block = [first.strip()]
    for line in filter(str.strip, following):
        if len(line) - len(line.lstrip()) <= depth:
            break
        block.append(line.strip())
    return "\n".join(block)


def _at_head(
    checker: Checker, repository: Path, path: str, committed: dict[str, TreeEntry]
) -> Counter[str]:
    try:
        text = git(repository, "cat-file", "blob", committed[path].object_id)
    except (KeyError, GitError):
        return Counter()
    return Counter(key for _, key in _scan(checker, path, text))
