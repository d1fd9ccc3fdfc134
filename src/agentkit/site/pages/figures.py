"""The overview's figures. Each is counted from the rows of the list that it links to."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, get_args

from markupsafe import Markup

from agentkit.reports.privacy import PRIVATE_REPOSITORY
from agentkit.runs.calls import OUTCOMES, Call, CallsRun
from agentkit.runs.kinds import Run
from agentkit.runs.receipt import Receipt, Verdict
from agentkit.site.page import address, run_page, slug
from agentkit.site.pages import charts
from agentkit.site.pages.charts import Part
from agentkit.site.pages.kit import Kit, Row, scoped
from agentkit.site.pages.provenance import Origin
from agentkit.site.pages.widgets import badge, call_links, duration, is_the_gate, link, tone
from agentkit.terminal import counted

_SESSION_KINDS = {
    "called": ("Called the server", "good"),
    "idle": ("Had it, and never called", "caution"),
    "without": ("No server in the log", "other"),
    "unknown": ("Calls not logged", "plain"),
}
_NONE = Markup('<span class="ak-none">0</span>')


class Line(NamedTuple):
    """One row of a chart."""

    label: str
    chart: Markup
    figures: list[Markup]


class History(NamedTuple):
    """One project's gate runs."""

    origin: Origin
    chart: Markup
    verdicts: dict[str, Markup]
    is_cut: bool


class _Logged(NamedTuple):
    run: CallsRun
    number: int
    call: Call


class Figures:
    """Over the agents' runs or over the scripted ones, which are never pooled."""

    def __init__(self, kit: Kit, runs: Sequence[Run], scripted: bool) -> None:
        self._kit = kit
        self._runs = runs
        self._scripted = scripted
        self._calls = [
            _Logged(run, number, call)
            for run in runs
            if isinstance(run, CallsRun)
            for number, call in enumerate(run.log, 1)
        ]
        self._tools = _grouped(self._calls, lambda logged: logged.call.tool)

    def sessions(self) -> list[Line]:
        by_kind: dict[str, list[list[Run]]] = defaultdict(list)
        for session in _sessions(self._runs):
            by_kind[_session_kind(session)].append(session)
        longest = max(map(len, by_kind.values()), default=0)
        lines = []
        for kind, (label, shade) in _SESSION_KINDS.items() if longest else ():
            sessions, title = by_kind[kind], f"Sessions: {label.lower()}"
            green = list(filter(_ended_green, sessions))
            figures = [
                self._session_figure(kind, title, sessions),
                self._session_figure(f"{kind}-green", f"{title}; ended green", green),
            ]
            chart = charts.bar([Part("sessions", len(sessions), shade)], longest)
            lines.append(Line(label, chart, figures))
        return lines

    def tools(self) -> list[Line]:
        longest = max(map(len, self._tools.values()), default=0)
        return [
            self._outcomes(tool, f"tools/{slug(tool)}", f"Calls to {tool}", calls, longest)
            for tool, calls in self._tools.items()
        ]

    def all_tools(self) -> Line | None:
        if len(self._tools) < 2:
            return None
        return self._outcomes("All tools", "calls", "All calls", self._calls, len(self._calls))

    def latency(self) -> tuple[Markup, list[Line]]:
        """The axis, and a line for each tool whose calls were timed."""
        timed = {
            tool: some
            for tool, calls in self._tools.items()
            if (some := [each for each in calls if each.call.seconds is not None])
        }
        spreads = {tool: _spread(calls) for tool, calls in timed.items()}
        scale = charts.TimeScale(seconds for spread in spreads.values() for seconds in spread)
        lines = []
        for tool, (median, worst) in spreads.items():
            rows = [Row(calls[0].run, _spread_in_words(calls)) for calls in _by_run(timed[tool])]
            lead = f"In all, {_spread_in_words(timed[tool])}."
            href = self._list(f"tools/{slug(tool)}/time", f"Time of {tool}", rows, "Timed", lead)
            slowest = max(timed[tool], key=_seconds)
            figures = [
                link(duration(median), href),
                link(duration(worst), address(run_page(slowest.run.id), f"call-{slowest.number}")),
            ]
            lines.append(Line(tool, scale.spread(median, worst), figures))
        return scale.axis(), lines

    def reasons(self) -> list[Line]:
        groups = _grouped(
            (each for each in self._calls if each.call.outcome != "ok"),
            lambda each: f"{each.call.outcome}/{each.call.reason or 'no reason logged'}",
        )
        longest = max(map(len, groups.values()), default=0)
        lines = []
        for key, calls in groups.items():
            outcome, _, reason = key.partition("/")
            name = f"reasons/{slug(reason)}/{outcome}"
            figure = self._call_figure(name, f"Calls {outcome}: {reason}", calls)
            chart = charts.bar([Part(outcome, len(calls), tone(outcome))], longest)
            lines.append(Line(reason, chart, [badge(outcome), figure]))
        return lines

    def histories(self) -> list[History]:
        """One for each project, since their gates have nothing in common."""
        projects: dict[str | None, list[Receipt]] = defaultdict(list)
        for receipt in _gates(self._runs):
            projects[receipt.project].append(receipt)
        return [
            History(
                self._kit.origin(project),
                charts.history(gates),
                self._verdicts(gates, (project or PRIVATE_REPOSITORY) if len(projects) > 1 else ""),
                is_cut=len(gates) > charts.MAX_HISTORY,
            )
            for project, gates in projects.items()
        ]

    def _verdicts(self, gates: list[Receipt], project: str) -> dict[str, Markup]:
        folder = f"gates/of/{slug(project)}" if project else "gates"
        title = f"Gate runs of {project}" if project else "Gate runs"
        figures = {}
        for verdict in get_args(Verdict):
            if rows := [Row(run) for run in gates if run.verdict == verdict]:
                href = self._list(f"{folder}/{verdict}", f"{title}: {verdict}", rows)
                figures[verdict] = link(f"{len(rows):,} {verdict}", href)
        return figures

    def runs_where(self, name: str, title: str, test: Callable[[Run], bool]) -> Markup | None:
        rows = [Row(run) for run in self._runs if test(run)]
        return link(counted(len(rows), "run"), self._list(name, title, rows)) if rows else None

    def _outcomes(
        self, label: str, name: str, title: str, calls: list[_Logged], longest: int
    ) -> Line:
        split = {each: [x for x in calls if x.call.outcome == each] for each in OUTCOMES}
        parts = [Part(outcome, len(some), tone(outcome)) for outcome, some in split.items()]
        figures = [
            self._call_figure(f"{name}/{outcome}", f"{title}: {outcome}", some)
            for outcome, some in split.items()
        ]
        total = self._call_figure(f"{name}/all", title, calls)
        return Line(label, charts.bar(parts, longest), [total, *figures])

    def _call_figure(self, name: str, title: str, calls: list[_Logged]) -> Markup:
        if not calls:
            return _NONE
        rows = [Row(some[0].run, _numbered(some)) for some in _by_run(calls)]
        lead = f"{counted(len(calls), 'call')} in all."
        return link(f"{len(calls):,}", self._list(name, title, rows, "Counted here", lead))

    def _session_figure(self, name: str, title: str, sessions: list[list[Run]]) -> Markup:
        if not sessions:
            return _NONE
        rows = [Row(run, str(n)) for n, session in enumerate(sessions, 1) for run in session]
        lead = f"{counted(len(sessions), 'session')} in all."
        href = self._list(f"sessions/{name}", title, rows, "Session", lead)
        return link(f"{len(sessions):,}", href)

    def _list(
        self, name: str, title: str, rows: list[Row], column: str = "", lead: str = ""
    ) -> str:
        return self._kit.add_list(*scoped(name, title, self._scripted), rows, column, lead=lead)


def _grouped(calls: Iterable[_Logged], key: Callable[[_Logged], str]) -> dict[str, list[_Logged]]:
    """The largest group first."""
    groups = defaultdict(list)
    for logged in calls:
        groups[key(logged)].append(logged)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def _by_run(calls: Iterable[_Logged]) -> Iterable[list[_Logged]]:
    return _grouped(calls, lambda logged: logged.run.id).values()


def _numbered(calls: list[_Logged]) -> Markup:
    links = call_links(calls[0].run, [logged.number for logged in calls])
    return f"{counted(len(calls), 'call')}: " + links


def _seconds(logged: _Logged) -> float:
    return logged.call.seconds or 0.0


def _spread(calls: list[_Logged]) -> tuple[float, float]:
    return statistics.median(map(_seconds, calls)), max(map(_seconds, calls))


def _spread_in_words(calls: list[_Logged]) -> str:
    median, worst = map(duration, _spread(calls))
    return f"{counted(len(calls), 'call')}: median {median}, worst {worst}"


def _gates(runs: Iterable[Run]) -> list[Receipt]:
    return [run for run in runs if isinstance(run, Receipt) and is_the_gate(run)]


def _sessions(runs: Iterable[Run]) -> Iterable[list[Run]]:
    """A gate that was run outside any session makes none."""
    sessions: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        if isinstance(run, CallsRun) or (isinstance(run, Receipt) and run.session):
            sessions[run.session or run.id].append(run)
    return sessions.values()


def _session_kind(session: list[Run]) -> str:
    logs = [run for run in session if isinstance(run, CallsRun)]
    if any(run.log for run in logs):
        return "called"
    if not logs or any(run.incomplete for run in logs):
        return "unknown"
    return "idle" if any(run.servers or run.tools_offered for run in logs) else "without"


def _ended_green(session: list[Run]) -> bool:
    return any(last.passed for last in _gates(session)[-1:])
