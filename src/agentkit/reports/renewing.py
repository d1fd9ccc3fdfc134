"""Copying cited runs again, under today's settings, and mending the reports' digests."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentkit.files import text_encoding, write_atomically
from agentkit.reports.discovery import report_paths
from agentkit.reports.document import read_report
from agentkit.reports.evidence import short_digest
from agentkit.reports.one_file import CarriedRuns
from agentkit.runs.cited import CitedRun, CitedRuns, load_finished
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Store


class Renewal(NamedTuple):
    copies: list[CitedRun]
    reports: list[Path]
    """Those whose Evidence bullet has a new digest."""


def renew_runs(
    store: Store, folder: Path, run_ids: Sequence[str], disclosure: Disclosure
) -> Renewal:
    """Without `run_ids`, every cited run that this store holds. Other people's stay as they are."""
    reports = [read_report(path) for path in report_paths(folder)]
    stores = {folder / "runs": CitedRuns(folder)}
    for report in reports:
        copies = report.copies()
        stores.setdefault(copies.folder if report.carried is None else report.path, copies)
    # All are read before any is written, so that a wrong ID changes nothing.
    wanted = [load_finished(store, run_id).id for run_id in run_ids]
    held = [
        (cited, run_id, cited.find(run_id))
        for cited in stores.values()
        for run_id in cited.ids()
        if (run_id in wanted if wanted else store.find(run_id))
    ]
    new = (run_id for run_id in wanted if all(run_id != each[1] for each in held))
    held += [(stores[folder / "runs"], run_id, None) for run_id in new]
    renewed = [(old, cited.renew(store, run_id, disclosure)) for cited, run_id, old in held]
    for cited in {each[0] for each in held}:
        if isinstance(cited, CarriedRuns):
            cited.save()
    digests = {short_digest(old): short_digest(copy) for old, copy in renewed if old}
    mended = [report.path for report in reports if _mend(report.path, digests)]
    return Renewal(list({copy.run.id: copy for _, copy in renewed}.values()), mended)


def _mend(report: Path, digests: dict[str, str]) -> bool:
    data = report.read_bytes()
    encoding = text_encoding(data)
    text = data.decode(encoding, errors="surrogateescape")
    mended = re.sub(r"\b[0-9a-f]+\b", lambda word: digests.get(word[0], word[0]), text)
    if mended != text:
        write_atomically(report, mended.encode(encoding, errors="surrogateescape"))
    return mended != text
