"""A receipt in a few lines: the cause first, then where to look."""

import os
from collections.abc import Iterator
from pathlib import Path

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.runs.receipt import CAUSES, Receipt
from agentkit.runs.record import Finding
from agentkit.terminal import counted

MAX_LINES = 39
"""With the commit hook's own line, 40."""
MAX_WIDTH = 300
_ERRORS, _LINES_OF_AN_ERROR, _FINDINGS, _WARNING_KINDS, _TAIL_LINES = 3, 7, 10, 5, 15


def summarise(receipt: Receipt, reused: bool = False) -> list[str]:
    """At most `MAX_LINES` lines."""
    if reused:
        headline = f"green: reused, since {_command(receipt)} already exited 0 on the same sources"
        lines = [f"{headline}. `--fresh` runs it again.", *_findings_in_brief(receipt)]
        return [*map(_fit, lines), f"reused {_identity(receipt)}"]
    against = [each for each in receipt.findings if each.rule in receipt.contradicted_by]
    others = [each for each in receipt.findings if each.rule not in receipt.contradicted_by]
    body = [
        _headline(receipt),
        *_cause(receipt),
        *_findings(receipt, against),
        *_errors(receipt),
        *_findings(receipt, others),
        *_fallback(receipt),
        *_warnings(receipt),
    ]
    closing = [*map(_fit, _circumstances(receipt)), _identity(receipt)]
    closing += [_log(receipt.log)] if receipt.log else []
    lines = [_fit(line) for line in body[: MAX_LINES - len(closing)]]
    return lines + [line.replace("\n", " ") for line in closing]


def _command(receipt: Receipt) -> str:
    command = receipt.command.strip().replace("\n", " ⏎ ")
    text = " ".join(f"{receipt.launcher or ''} {command}".split())
    return f"`{text if len(text) <= 120 else text[:119] + '…'}`"


def _headline(receipt: Receipt) -> str:
    opening = (
        f"{receipt.verdict}: {_command(receipt)}{f' on {receipt.host}' if receipt.host else ''}"
    )
    took = "" if receipt.seconds is None else f"{receipt.seconds:.1f} s"
    match receipt.verdict:
        case "running":
            return f"{opening}. Wait for it: agentkit runs wait {receipt.id}"
        case "timeout":
            return f"{opening} was stopped after {took}. `--timeout` allows more."
        case "interrupted":
            return f"{opening} did not finish, so nothing was judged. Run it again."
    line = f"{opening} exited {receipt.exit_code}{took and ' in '}{took}"
    if receipt.verdict == "contradicted":
        return f"{line}, but this is no pass{' under `--strict`' if receipt.strict else ''}"
    if coverage := receipt.coverage:
        line += f", and checked {coverage.checked:,} of {counted(coverage.total, 'file')}"
    return line if receipt.acceptance else f"{line} (not an acceptance run)"


def _cause(receipt: Receipt) -> Iterator[str]:
    if receipt.why_unfinished:
        yield f"cause: {receipt.why_unfinished}"
    if receipt.cause is None or receipt.cause == "other":
        return
    failed = (run for run in receipt.checker_runs if run.exit_code and not run.expected_failure)
    run = next(failed, None)
    beneath = f" ({run.command.split()[0]} exited {run.exit_code})" if run else ""
    yield f"cause: {CAUSES[receipt.cause]}{beneath}"


def _errors(receipt: Receipt) -> Iterator[str]:
    if receipt.verdict == "green":
        return
    errors = [each for each in receipt.diagnostics if each.severity == "error"]
    for error in errors[:_ERRORS]:
        yield f"{_place(error)}error{f' [{error.code}]' if error.code else ''}"
        yield from (f"  {line}" for line in error.message.splitlines()[:_LINES_OF_AN_ERROR])
    if receipt.errors > _ERRORS:
        yield f"and {counted(receipt.errors - _ERRORS, 'more error')}"
    if (not errors and receipt.verdict in ("red", "timeout")) or receipt.why_unfinished:
        yield from (f"| {line}" for line in _end_of(receipt.log, receipt.id))


def _findings(receipt: Receipt, findings: list[Finding]) -> Iterator[str]:
    # Every rule gets a line before any gets a second.
    first = {each.rule: index for index, each in reversed(list(enumerate(findings)))}
    ranked = sorted(range(len(findings)), key=lambda index: index not in first.values())
    shown = [findings[index] for index in sorted(ranked[:_FINDINGS])]
    yield from (f"{_place(each)}{each.rule}: {each.message}" for each in shown)
    total = sum(receipt.finding_counts.get(rule, 0) for rule in first)
    if total > len(shown):
        yield f"and {counted(total - len(shown), 'more finding')}: agentkit runs show {receipt.id}"


def _findings_in_brief(receipt: Receipt) -> Iterator[str]:
    if counts := receipt.finding_counts:
        yield "findings: " + ", ".join(f"{rule} {number:,}" for rule, number in counts.items())


def _fallback(receipt: Receipt) -> Iterator[str]:
    if receipt.axioms_listed is False:
        remedy = "it left nothing to ask about" if receipt.strict else "`--strict` asks the checker"
        yield f"Axioms were sought in the text only, as a fallback: {remedy}."


def _warnings(receipt: Receipt) -> Iterator[str]:
    if kinds := [f"{kind} {number:,}" for kind, number in receipt.warnings.items()]:
        listed = ", ".join(kinds[:_WARNING_KINDS]) + (", …" if kinds[_WARNING_KINDS:] else "")
        yield f"{counted(sum(receipt.warnings.values()), 'warning')}: {listed}"


def _circumstances(receipt: Receipt) -> Iterator[str]:
    if receipt.variables:
        yield (
            f"variables: it counts only with the same {', '.join(receipt.variables)}. "
            "`gate.harmless_variables` lists those that cannot change a verdict."
        )
    if receipt.why_not_reused:
        yield f"no reuse: {receipt.why_not_reused}"
    if receipt.checkout:
        why = f", since {receipt.why_elsewhere}" if receipt.why_elsewhere else ""
        yield f"ran in another checkout{why}: {receipt.checkout}"


def _identity(receipt: Receipt) -> str:
    parts = [f"receipt {receipt.id}"]
    if receipt.tree:
        parts.append(f"{'staged ' if receipt.staged else ''}tree {receipt.tree[:12]}")
    if receipt.gate:
        parts.append(f"gate {receipt.gate}")
    if receipt.checker_version:
        parts.append(f"{receipt.checker} {receipt.checker_version}")
    if receipt.worktree:
        parts.append(f"in {receipt.worktree}")
    return ", ".join(parts)


def _log(path: str) -> str:
    return f"log {path}" if Path(path).exists() else "The log has been deleted."


def _place(item: Diagnostic | Finding) -> str:
    if not item.file:
        return ""
    return f"{item.file}:{item.line}: " if item.line else f"{item.file}: "


def _end_of(log: str | None, run_id: str) -> list[str]:
    try:
        with Path(log or "").open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 8192))
            lines = file.read().decode(errors="replace").splitlines()
    except OSError:
        return []
    return [line for line in lines if line.strip() and run_id not in line][-_TAIL_LINES:]


def _fit(line: str) -> str:
    line = line.replace("\n", " ")
    return line if len(line) <= MAX_WIDTH else f"{line[: MAX_WIDTH - 1]}…"
