"""Helpers for the tests of recording and importing."""

import json
from collections import Counter

from agentkit.calls.collecting import collect_recorded
from agentkit.calls.importing import import_logs
from agentkit.calls.recorder import journal
from agentkit.project.checkout import Checkout
from agentkit.runs.calls import CallsRun
from agentkit.runs.store import Store


class Evidence:
    """A repository's store, driven in this process."""

    def __init__(self, root):
        self.checkout = Checkout(root, root / ".git")
        self._journals = 0

    @property
    def store(self):
        return Store(self.checkout)

    def take(self, *paths):
        return import_logs(self.store, paths)

    def runs(self):
        collect_recorded(self.store)
        return sorted(self.store.runs(CallsRun), key=lambda run: run.started)

    def run(self):
        [run] = self.runs()
        return run

    def calls(self):
        return [call for run in self.runs() for call in run.log]

    def counts(self):
        return dict(Counter(call.tool for call in self.calls()))

    def by_session(self):
        counts = {}
        for run in self.runs():
            counts[run.session] = counts.get(run.session, 0) + len(run.log)
        return counts

    def cite(self, run):
        self.store.mark_cited(run.id)

    def journal(self, messages, **opening):
        """A finished journal of these (time, from the client, message) triples."""
        opening = {"event": "open", "version": 1, "server": "agda", **opening}
        lines = [(journal.EVENT, messages[0][0], json.dumps(opening))]
        for time, from_client, message in messages:
            text = message if isinstance(message, str) else json.dumps(message)
            lines.append((journal.REQUEST if from_client else journal.ANSWER, time, text))
        self._journals += 1
        path = self.store.folder("journals") / f"{self._journals:016x}{journal.JOURNAL_SUFFIX}"
        path.write_bytes(b"".join(b"%b %f %b\n" % (m, t, x.encode()) for m, t, x in lines))
        return path
