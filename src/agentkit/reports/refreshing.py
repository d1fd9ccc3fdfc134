"""Bringing a report's generated parts up to date, and leaving every other byte as it is."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentkit.errors import FileError
from agentkit.files import text_encoding, write_atomically
from agentkit.project.project import Project
from agentkit.reports.claims.facts import Facts
from agentkit.reports.claims.reading import read_claims
from agentkit.reports.document import EVIDENCE_LABEL, Report, read_report
from agentkit.reports.evidence import STAMP, Stamp, write_evidence
from agentkit.reports.gathering import Selection, select_present, select_sessions
from agentkit.reports.generated import Written, bullet, calls_among, header_values
from agentkit.reports.identity import FIELDS, identity_status, logged_value
from agentkit.reports.markdown import Block
from agentkit.reports.notes import ReportNote, write_note
from agentkit.reports.omissions import LocalRuns
from agentkit.reports.one_file import CarriedRuns
from agentkit.reports.privacy import as_written, disclosure_of
from agentkit.reports.review_note import with_review_note
from agentkit.runs.calls import CallsRun
from agentkit.runs.cited import CitedRun, CitedRuns, as_copied, load_finished
from agentkit.runs.identity import now
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt
from agentkit.runs.sessions import session_id
from agentkit.runs.store import Store
from agentkit.sources.snapshot import working_snapshot

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_MARKER = re.compile(r"[ \t]*(?:(?:[-+*]|\d+[.)])[ \t]+)?")


class _Edit(NamedTuple):
    """New text for one bullet's own lines."""

    block: Block
    last_line: int
    opening: str
    text: str


def refresh_report(
    project: Project, path: Path, run_ids: Sequence[str] = (), one_file: bool = False
) -> Written:
    """Cite the further runs of the report's sessions, and those named in `run_ids`."""
    report, local = read_report(path), LocalRuns(project.checkout)
    _require_header(report)
    store, disclosure = local.store, disclosure_of(as_written(project, report))
    cited = report.packed_copies() if one_file else report.copies()
    kept = _cited_copies(report, cited)
    runs = [*(copy.run for copy in kept), *(load_finished(store, run_id) for run_id in run_ids)]
    runs += [store.load(run_id) for run_id in report.cited if not cited.find(run_id)]
    if runs and not any(store.find(run.id) for run in runs):
        # Its sources are another checkout's, and a stamp of this one's would be false.
        remark = "None of the report's runs was made in this repository, so nothing can be added."
        if one_file:
            report.packed_copies().save()
        return Written(path, report.cited, (remark,))
    snapshot = working_snapshot(project)
    stamp = Stamp(snapshot.sources if snapshot else None, now())
    selection = _select(store, local.sessions_of(report, runs), stamp, runs)
    ids = tuple(dict.fromkeys([*report.cited, *run_ids, *selection.run_ids]))
    copies = [cited.cite(store, run_id, disclosure) for run_id in ids]
    evidence = write_evidence(copies, as_copied(store, copies, selection.sessions), stamp)
    _rewrite(report, _header_edits(report, calls_among(copies)), evidence, copies)
    if isinstance(cited, CarriedRuns):
        cited.save()
    write_note(project.checkout, ReportNote(path, tuple(selection.sessions), stamp.refreshed))
    return Written(path, ids, tuple(selection.remarks))


def _require_header(report: Report) -> None:
    if missing := [label for label in (*FIELDS, "Tools called") if label not in report.header]:
        raise FileError(
            report.path,
            None,
            f"no field report, or one whose header lacks {', '.join(missing)}",
            f"Give each field a bullet of its own, such as `+  **{missing[0]}**: not recorded.`",
        )


def _cited_copies(report: Report, cited: CitedRuns) -> list[CitedRun]:
    copies = []
    for citation in report.citations:
        if copy := cited.find(citation.run_id):
            # Writing the new digest into the report would hide the change.
            if not citation.matches(copy):
                raise FileError(
                    report.path,
                    citation.line,
                    f"{cited.describe(copy.run.id)} does not have the digest that the report gives",
                    "Restore both from git; or delete the copy, and refresh again.",
                )
            copies.append(copy)
    return copies


def _select(store: Store, sessions: list[str], stamp: Stamp, runs: Sequence[Run]) -> Selection:
    if not sessions:
        return select_present(store, stamp.sources)
    has_calls = any(isinstance(run, CallsRun) for run in runs)
    selection = select_sessions(store, sessions, stamp.sources, has_calls=has_calls)
    # Whoever refreshes the report may have run the gate on its new final sources.
    present = session_id(store)
    for receipt in store.runs(Receipt) if stamp.sources and present not in sessions else ():
        if receipt.session == present and stamp.sources in receipt.covered_sources:
            selection.add(receipt)
    return selection


def _header_edits(report: Report, runs: Sequence[CallsRun]) -> list[_Edit]:
    """A value stays in the author's words as long as the runs bear it out, or know nothing."""
    stale = [
        label
        for label in FIELDS
        if logged_value(label, runs)
        and identity_status(label, report.header[label].value, runs) != "supported"
    ]
    counts, _ = read_claims(report, Facts(runs))
    is_exact = counts and all(claim.status == "supported" for claim in counts)
    if runs and not is_exact:
        stale.append("Tools called")
    values = header_values(runs)
    return [
        _Edit(field.block, field.block.line_at(field.end), f"**{label}**: ", f"{values[label]}.")
        for label, field in report.header.items()
        if label in stale
    ]


def _rewrite(report: Report, edits: list[_Edit], evidence: str, copies: Sequence[CitedRun]) -> None:
    data = report.path.read_bytes()
    encoding = text_encoding(data)
    lines = _LINE.findall(data.decode(encoding)) or [""]
    newline = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    opening = f"**{EVIDENCE_LABEL}**.  "
    if report.evidence and report.tokens[report.evidence.block.index - 1].tag == "p":
        block = report.evidence.block
        text = evidence + _authors_words(report.tokens[block.index].content, report.cited)
        edits = [*edits, _Edit(block, block.line_at(len(block.text)), opening, text)]
    else:
        lines[-1] = lines[-1].rstrip("\r\n") + newline
        lines += [line + newline for line in bullet(f"+  {opening}", evidence).split("\n")]
    for edit in sorted(edits, key=lambda edit: -edit.block.line):
        first, after = edit.block.line - 1, edit.last_line
        marker = match[0] if (match := _MARKER.match(lines[first])) else ""
        wrapped = bullet(marker + edit.opening, edit.text, " " * len(marker.expandtabs(4)))
        lines[first:after] = [line + newline for line in wrapped.split("\n")]
    text = with_review_note("".join(lines), [copy.run for copy in copies], newline)
    write_atomically(report.path, text.encode(encoding, errors="replace"))


def _authors_words(bullet_source: str, cited: Sequence[str]) -> str:
    """Whatever the author wrote in the Evidence bullet, which then follows the generated text."""
    words = re.sub(r"(?i)^\W*evidence[*_.:]*|\bNo runs\.", "", " ".join(bullet_source.split()))
    words = STAMP.sub("", words)
    ids = "|".join(map(re.escape, cited)) or "(?!)"
    words = re.sub(rf"(?i)`(?:{ids})` \([^()]*\bdigest \w+\)[,.]?", "", words)
    is_only_ids = not re.search(r"\w", re.sub(rf"(?i){ids}|\band\b", "", words))
    return "" if is_only_ids else f"  {' '.join(words.split())}"
