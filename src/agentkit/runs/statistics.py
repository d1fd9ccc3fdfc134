"""Figures over runs of calls, per session and in total. None stands for "not logged"."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import NamedTuple

from msgspec import Struct

from agentkit.runs.calls import OUTCOMES, Call, CallsRun, Outcome, ToolUse


class ToolStatistics(Struct, frozen=True, kw_only=True):
    calls: int
    outcomes: dict[Outcome, int]
    median_seconds: float | None
    worst_seconds: float | None


class Statistics(Struct, frozen=True, kw_only=True):
    session: str | None
    """None where the figures cover several sessions."""
    sessions: int
    runs: tuple[str, ...]
    projects: tuple[str, ...]
    clients: tuple[str, ...]
    models: tuple[str, ...]
    efforts: tuple[str, ...]
    started: datetime | None
    wall_seconds: float | None
    """From each session's first record to its last, summed."""
    total_calls: int
    calls: dict[str, int]
    """By tool, the most used first."""
    tools: dict[str, ToolStatistics]
    outcomes: dict[Outcome, int]
    reasons: dict[str, int]
    codes: dict[str, int]
    median_seconds: float | None
    worst_seconds: float | None
    other_calls: int | None
    """Shell commands and the client's own tools. Only a transcript shows these."""
    call_share: float | None
    """The server's part of all tool calls, from 0 to 1, in the sessions with a transcript."""
    time_share: float | None
    """Likewise, its part of the time spent in tools."""
    checker_runs: dict[str, int] | None
    """Shell commands that ran a checker or a build, by program."""
    denied: dict[str, int]
    unused_tools: tuple[str, ...]
    """Offered, and never called."""
    idle_sessions: int
    """Sessions that had a server and made no call."""
    incomplete: bool
    scripted: bool


class Selection(NamedTuple):
    """Which sessions to count. Days are local and inclusive, and letter case is ignored."""

    since: date | None = None
    until: date | None = None
    client: str | None = None
    """The start of its name."""
    project: str | None = None
    """With or without its owner."""

    def among(self, runs: Iterable[CallsRun]) -> list[CallsRun]:
        return [run for each in group_by_session(runs) if self._takes(each) for run in each]

    def _takes(self, session: Sequence[CallsRun]) -> bool:
        day = session[0].started.astimezone().date()
        client = (self.client or "").lower().replace("-", " ")
        clients = [(run.client or "").lower().replace("-", " ") for run in session]
        projects = [f"/{run.project}".lower() for run in session]
        return (
            (self.since or day) <= day <= (self.until or day)
            and any(name.startswith(client) for name in clients)
            and any(
                not self.project or name.endswith(f"/{self.project.lower()}") for name in projects
            )
        )


def group_by_session(runs: Iterable[CallsRun]) -> list[list[CallsRun]]:
    """Each session's runs, oldest first. A cited run and its sequels are one session."""
    sessions: dict[str, list[CallsRun]] = {}
    for run in sorted(runs, key=lambda run: (run.started, run.id)):
        sessions.setdefault(run.session or run.id, []).append(run)
    return list(sessions.values())


def per_session(runs: Iterable[CallsRun], server: str | None = None) -> list[Statistics]:
    return [in_total(session, server) for session in group_by_session(runs)]


def in_total(runs: Iterable[CallsRun], server: str | None = None) -> Statistics:
    """The figures of all these runs. With `server`, other servers' calls count as other tools."""
    sessions = group_by_session(runs)
    ordered = [run for session in sessions for run in session]
    calls = _calls(ordered, server)
    overall = _tool_statistics(calls)
    counts = _counts(call.tool for call in calls)
    watched = [run for each in sessions if any(run.others_known for run in each) for run in each]
    served, others = _calls(watched, server), _others(watched, server)
    checkers = (use.checker for run in watched for use in run.checker_runs)
    walls = [wall for wall in map(_wall_seconds, sessions) if wall is not None]
    offered = _distinct(tool for run in ordered for tool in _offered(run, server))
    return Statistics(
        session=ordered[0].session if len(sessions) == 1 else None,
        sessions=len(sessions),
        runs=tuple(run.id for run in ordered),
        projects=_distinct(run.project for run in ordered),
        clients=_distinct(run.client for run in ordered),
        models=_distinct(model for run in ordered for model in run.models),
        efforts=_distinct(effort for run in ordered for effort in run.efforts),
        started=ordered[0].started if ordered else None,
        wall_seconds=round(sum(walls), 3) if walls else None,
        total_calls=len(calls),
        calls=counts,
        tools={
            tool: _tool_statistics([call for call in calls if call.tool == tool]) for tool in counts
        },
        outcomes=overall.outcomes,
        reasons=_counts(call.reason for call in calls),
        codes=_counts(code for call in calls for code in call.codes),
        median_seconds=overall.median_seconds,
        worst_seconds=overall.worst_seconds,
        other_calls=len(others) if watched else None,
        call_share=_share(len(served), len(others)),
        time_share=_time_share(served, others),
        checker_runs=_counts(checkers) if watched else None,
        denied=_counts(
            use.tool
            for run in ordered
            for use in run.others
            if use.stopped and use.server and server in (None, use.server)
        ),
        unused_tools=tuple(sorted(set(offered) - set(counts))),
        idle_sessions=sum(_is_idle(session, server) for session in sessions),
        incomplete=any(run.incomplete for run in ordered),
        scripted=any(run.scripted for run in ordered),
    )


def _calls(runs: Iterable[CallsRun], server: str | None) -> list[Call]:
    return [call for run in runs for call in run.log if server in (None, call.server)]


def _others(runs: Sequence[CallsRun], server: str | None) -> list[ToolUse]:
    elsewhere = [call for run in runs for call in run.log if server not in (None, call.server)]
    return [*elsewhere, *(use for run in runs for use in run.others if not use.stopped)]


def _offered(run: CallsRun, server: str | None) -> tuple[str, ...]:
    return run.servers.get(server, ()) if server else run.tools_offered


def _is_idle(session: Sequence[CallsRun], server: str | None) -> bool:
    had_it = any(server in run.servers if server else run.servers for run in session)
    return had_it and not _calls(session, server) and not any(run.incomplete for run in session)


def _tool_statistics(calls: Sequence[Call]) -> ToolStatistics:
    outcomes = Counter(call.outcome for call in calls)
    seconds = _seconds(calls)
    return ToolStatistics(
        calls=len(calls),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        median_seconds=round(statistics.median(seconds), 6) if seconds else None,
        worst_seconds=max(seconds, default=None),
    )


def _wall_seconds(session: Sequence[CallsRun]) -> float | None:
    ended = max((run.ended for run in session if run.ended), default=None)
    return max((ended - session[0].started).total_seconds(), 0) if ended else None


def _time_share(served: Sequence[ToolUse], others: Sequence[ToolUse]) -> float | None:
    if any(uses and not _seconds(uses) for uses in (served, others)):
        return None
    return _share(sum(_seconds(served)), sum(_seconds(others)))


def _seconds(uses: Iterable[ToolUse]) -> list[float]:
    return [use.seconds for use in uses if use.seconds is not None]


def _share(part: float, rest: float) -> float | None:
    return round(part / (part + rest), 4) if part + rest else None


def _counts(names: Iterable[str | None]) -> dict[str, int]:
    return dict(Counter(filter(None, names)).most_common())


def _distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
