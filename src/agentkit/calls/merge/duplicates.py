"""Telling that two logs show the same use of a tool, and making one record of both."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec import structs

from agentkit.calls.lenient_json import parse
from agentkit.calls.session_log import MADE_UP, Use
from agentkit.runs.calls import Call, OtherUse, Witness

# How far a client's time for a call may differ from the server's, on one machine's clock.
SLACK_SECONDS = 1.0
# How long a call may have waited for permission, where its log shows no end.
OPEN_END_SECONDS = 3600.0

# Which log to believe: the higher rank wins. A client knows best which session made a call, and
# the server's side knows best how the call went.
_RANK_FOR_SESSION: dict[Witness, int] = {
    "server-log": 0,
    "copy": 1,
    "recorder": 2,
    "partial-stream": 3,
    "stream": 3,
    "transcript": 3,
}
_RANK_FOR_FACTS: dict[Witness, int] = {
    "copy": 0,
    "partial-stream": 1,
    "stream": 2,
    "transcript": 3,
    "server-log": 4,
    "recorder": 5,
}


class RunCandidates(NamedTuple):
    """One run's uses, among which a newly seen use may have its duplicate."""

    same_session: bool
    uses: Iterable[Use]


def is_identified(use: Use) -> bool:
    """Whether some log gave the client's own ID for it."""
    return not use.key.startswith(MADE_UP) or any(
        not alias.startswith(MADE_UP) for alias in use.aliases
    )


def knows_session_better(new: Use, old: Use) -> bool:
    return _rank(new, _RANK_FOR_SESSION) > _rank(old, _RANK_FOR_SESSION)


def could_have_duplicate(uses: Sequence[Use]) -> Callable[[Use], bool]:
    """A quick test for a stored use: could it be the duplicate of any of these?"""
    witnesses = {use.seen_by[0] for use in uses}
    identified = all(map(is_identified, uses))
    return lambda other: (
        not (witnesses.issubset(other.seen_by) or (identified and is_identified(other)))
    )


def find_duplicates(
    uses: Sequence[Use], runs: Sequence[RunCandidates]
) -> Iterator[tuple[Use, int, Use]]:
    """Each use that is stored under another key, with its place in `runs` and the stored use.

    Duplicates have the same tool and arguments, and overlap in time. Where a log has no times,
    they have the same session. They are paired one to one and in order, so that repeated calls
    stay apart.
    """
    queues = [_by_kind(run.uses) for run in runs]
    for use in sorted(uses, key=_start):
        matches = [
            (_distance(use, duplicate), number, duplicate)
            for number, run in enumerate(runs)
            if (queue := queues[number].get(_kind(use)))
            and (duplicate := _first_duplicate(use, queue, run.same_session))
        ]
        if matches:
            _, number, duplicate = min(matches, key=lambda match: match[:2])
            queues[number][_kind(use)].remove(duplicate)
            yield use, number, duplicate


def merge(old: Use, new: Use) -> Use:
    """One record under the old key, with each fact from the log that knows it best."""
    best, other = (
        (new, old) if _rank(new, _RANK_FOR_FACTS) >= _rank(old, _RANK_FOR_FACTS) else (old, new)
    )
    # A log that is read again, even with new timestamps, never changes a finished call's time.
    timed = old if new.seen_by[0] in old.seen_by and old.seconds is not None else best
    timed = next((use for use in (timed, other) if use.seconds is not None), best)
    merged = structs.replace(
        best,
        key=old.key,
        aliases=tuple(key for key in dict.fromkeys((*old.aliases, new.key)) if key != old.key),
        seen_by=tuple(dict.fromkeys((*old.seen_by, *new.seen_by))),
        started=timed.started or other.started,
        seconds=timed.seconds,
    )
    if isinstance(merged, Call) and isinstance(other, Call):
        return _with_best_ending(merged, other)
    if isinstance(merged, OtherUse) and isinstance(other, OtherUse) and merged.exit_code is None:
        return structs.replace(merged, exit_code=other.exit_code)
    return merged


def _with_best_ending(best: Call, other: Call) -> Call:
    # The server may well have finished a call whose answer the client no longer waited for.
    if other.outcome == "unknown" or (
        best.outcome != "unknown" and other.reason != "client-timeout"
    ):
        return best
    return structs.replace(
        best,
        outcome=other.outcome,
        reason=other.reason,
        codes=other.codes,
        receipt=other.receipt,
        result=other.result,
    )


def _rank(use: Use, ranks: dict[Witness, int]) -> int:
    return max(map(ranks.__getitem__, use.seen_by), default=0)


def _kind(use: Use) -> Hashable:
    """What duplicates share in any log. Clients put different prefixes on a tool's name."""
    if isinstance(use, Call):
        return use.tool.rpartition("_")[2]
    return use.checker, use.stopped


def _by_kind(uses: Iterable[Use]) -> dict[Hashable, deque[Use]]:
    queues: dict[Hashable, deque[Use]] = {}
    for use in sorted(uses, key=_start):
        queues.setdefault(_kind(use), deque()).append(use)
    return queues


def _first_duplicate(use: Use, queue: deque[Use], same_session: bool) -> Use | None:
    if use.started:
        # The uses come in order of time, so what ended before this one matches no later one.
        while queue and _end(queue[0]) + SLACK_SECONDS < _start(use):
            queue.popleft()
    all_timed = bool(use.started and queue and queue[-1].started)
    latest = _end(use) + SLACK_SECONDS if all_timed else math.inf
    near = takewhile(lambda other: _start(other) <= latest, queue)
    return next((other for other in near if _are_duplicates(use, other, same_session)), None)


def _are_duplicates(use: Use, other: Use, same_session: bool) -> bool:
    if use.seen_by[0] in other.seen_by or (is_identified(use) and is_identified(other)):
        return False
    if not isinstance(use, Call) or not isinstance(other, Call):
        return same_session
    if use.started and other.started:
        latest_start = max(_start(use), _start(other))
        together = latest_start <= min(_end(use), _end(other)) + SLACK_SECONDS
    else:
        together = same_session
    same_tool = use.tool.endswith(other.tool) or other.tool.endswith(use.tool)
    return together and same_tool and _same_arguments(use, other)


def _same_arguments(call: Call, other: Call) -> bool:
    if call.arguments == other.arguments:
        return True
    if ("server-log",) not in (call.seen_by, other.seen_by):
        return False
    # A server logs what it ran with: defaults filled in, and long values cut.
    ours, theirs = parse(call.arguments or ""), parse(other.arguments or "")
    if not isinstance(ours, dict) or not isinstance(theirs, dict):
        return True
    shared = ours.keys() & theirs.keys()
    return all(ours[name] == theirs[name] or isinstance(ours[name], list) for name in shared)


def _start(use: Use) -> float:
    return use.started.timestamp() if use.started else math.inf


def _end(use: Use) -> float:
    if use.seconds is not None:
        return _start(use) + use.seconds
    return _start(use) + (0 if "recorder" in use.seen_by else OPEN_END_SECONDS)


def _distance(use: Use, other: Use) -> float:
    if not (use.started and other.started):
        return 0
    return abs(_start(use) - _start(other)) + abs(_end(use) - _end(other))
