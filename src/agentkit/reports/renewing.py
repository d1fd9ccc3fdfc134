"""Copying cited runs again, under today's settings, and mending the reports' digests."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agentkit.files import text_encoding, write_atomically
from agentkit.reports.document import report_paths
from agentkit.reports.evidence import DIGEST_DIGITS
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
    cited = CitedRuns(folder)
    run_ids = run_ids or [run_id for run_id in cited.ids() if store.find(run_id)]
    # All are read before any is written, so that a wrong ID changes nothing.
    before = [cited.find(load_finished(store, run_id).id) for run_id in run_ids]
    copies = [cited.renew(store, run_id, disclosure) for run_id in run_ids]
    digests = {_short(old): _short(new) for old, new in zip(before, copies, strict=True) if old}
    return Renewal(copies, [path for path in report_paths(folder) if _mend(path, digests)])


def _mend(report: Path, digests: dict[str, str]) -> bool:
    data = report.read_bytes()
    encoding = text_encoding(data)
    text = data.decode(encoding, errors="surrogateescape")
    mended = re.sub(r"\b[0-9a-f]+\b", lambda word: digests.get(word[0], word[0]), text)
    if mended != text:
        write_atomically(report, mended.encode(encoding, errors="surrogateescape"))
    return mended != text


def _short(copy: CitedRun) -> str:
    return copy.digest.rpartition(":")[2][:DIGEST_DIGITS]
