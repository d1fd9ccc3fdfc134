"""The receipts on some sources: finding them, and storing one more after them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from agentkit.errors import FileError
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import GENERATED_RUN_ID
from agentkit.runs.receipt import Receipt
from agentkit.runs.store import Store
from agentkit.terminal import warn


def stored_receipts(store: Store, sources: str) -> list[Receipt]:
    """All of them, however old: an ID holds the time, and the clock may have been wrong."""
    found = []
    # The common store last, since that is the way in which a sandbox's runs move.
    for run_id in _ids_that_mention(sources, reversed(store.folders("runs"))):
        try:
            found.append(store.find(run_id))
        except FileError as error:
            warn(f"agentkit: skipped {error.cause}. {error.remedy}")
    return [run for run in found if isinstance(run, Receipt) and run.covers(sources)]


def store_in_order(
    store: Store, cited: CitedRuns, receipt: Receipt, from_elsewhere: Iterable[Receipt] = ()
) -> Receipt:
    """Store a finished receipt, with a list of the finished ones on its sources so far."""
    covered = receipt.covered_sources
    if not (covered and receipt.acceptance):
        store.save(receipt)
        return receipt
    mentions = {each for sources in covered for each in _ids_that_mention(sources, [cited.folder])}
    copies = list(cited.runs(Receipt, sorted(mentions)))
    with store.lock():
        stored = [each for sources in covered for each in stored_receipts(store, sources)]
        earlier = {
            run_id
            for each in (*copies, *from_elsewhere, *stored)
            if each.acceptance and any(map(each.covers, covered)) and each.verdict != "running"
            # Its own list too: a clone holds only the receipts that reports cite.
            for run_id in (each.id, *(each.stored_after or ()))
        }
        receipt = structs.replace(receipt, stored_after=tuple(sorted(earlier - {receipt.id})))
        store.save(receipt)
    return receipt


def _ids_that_mention(sources: str, folders: Iterable[Path]) -> list[str]:
    """Searching a file's bytes takes a fraction of the time that decoding it does."""
    digest, found = sources.encode(), set()
    for path in (path for folder in folders for path in folder.glob("*.json")):
        if path.stem.startswith("gate-") or not GENERATED_RUN_ID.fullmatch(path.stem):
            with suppress(FileNotFoundError):
                # One that cannot be read may be about these sources, so it is to be named.
                if not os.access(path, os.R_OK) or digest in path.read_bytes():
                    found.add(path.stem)
    return sorted(found)
