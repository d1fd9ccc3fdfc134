"""Folding the recorders' journals into runs."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.identity import new_run_id
from agentkit.runs.store import Store


def collect_recorded(store: Store) -> None:
    """Bring the stored runs up to date with every journal. Call it before reading them."""
    journals = [path for folder in store.folders("journals") for path in folder.glob("*.jsonl")]
    if not journals:
        return
    with store.lock():
        for path in journals:
            if seen := _read_journal(path):
                _merge(store, structs.replace(seen, project=store.checkout.name()))


def collect_session(store: Store, session: str | None) -> None:
    """Bring one session's runs up to date."""
    collect_recorded(store)


def _merge(store: Store, seen: CallsRun) -> None:
    frozen: set[str] = set()
    growing = None
    for run in store.runs(CallsRun):
        if store.is_cited(run.id):
            frozen.update(call.key for call in run.log)
        elif run.session == seen.session:
            growing = run
    calls = {call.key: call for call in growing.log} if growing else {}
    calls.update({call.key: call for call in seen.log if call.key not in frozen})
    if calls:
        store.save(structs.replace(growing or seen, log=tuple(calls.values())))


def _read_journal(path: Path) -> CallsRun | None:
    events = list(_events(path))
    if not events:
        return None
    opened = events[0]
    client = next((event for event in events if event["event"] == "client"), {})
    answers = {event["key"]: event for event in events if event["event"] == "answer"}
    started = datetime.fromtimestamp(opened["time"], UTC)
    return CallsRun(
        id=new_run_id("calls", started),
        started=started,
        session=opened["session"] or path.stem,
        scripted=opened["scripted"],
        client=client.get("name"),
        client_version=client.get("version"),
        log=tuple(
            Call(
                key=event["key"],
                tool=event["tool"],
                server=opened["server"],
                started=datetime.fromtimestamp(event["time"], UTC),
                seconds=answer["time"] - event["time"] if answer else None,
                outcome=answer["outcome"] if answer else "unknown",
            )
            for event in events
            if event["event"] == "call"
            for answer in [answers.get(event["key"])]
        ),
    )


def _events(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as lines:
        # A last line without its newline is still being written.
        yield from (json.loads(line) for line in lines if line.endswith(b"\n"))
