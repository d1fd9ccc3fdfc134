"""The checker's own search, once at each hole and without hints: the floor for other solvers."""

import time

from msgspec.structs import replace

from agentkit.bench.solver import Effort, Sandbox, SolverKind, SolverOptions
from agentkit.drivers.types import Search, SearchOptions, Span
from agentkit.process.task import Task
from agentkit.runs.benchmark import Step


class Mimer:
    def __init__(self, options: SolverOptions) -> None:
        options.refuse_all_but("--seconds")
        self._options = SearchOptions(seconds=options.seconds or SearchOptions().seconds)

    def solve(self, sandbox: Sandbox, task: Task) -> Effort:
        began = time.monotonic()
        searches: dict[Span, Search] = {}
        steps = []
        with sandbox.driver.session(sandbox.file, task) as session:
            session.require_loaded()
            for hole in session.state.holes:
                at = round(time.monotonic() - began, 3)
                search = searches[hole.span] = session.auto(hole, self._options)
                steps.append(
                    Step(
                        at=at,
                        seconds=search.elapsed_ms / 1000,
                        action="auto",
                        outcome=search.outcome,
                        detail=hole.goal,
                        result=search.term or search.message,
                    )
                )
        found = {span: e.term for span, e in searches.items() if e.outcome == "found" and e.term}
        text = sandbox.file.read_text(encoding="utf-8")
        sandbox.file.write_text(_filled(text, found), encoding="utf-8")
        return Effort(
            ending=None if len(found) == len(searches) else "exhausted",
            search_seconds=sum(each.elapsed_ms for each in searches.values()) / 1000,
            tool_calls={"auto": len(searches)},
            steps=tuple(steps),
        )


def _filled(text: str, terms: dict[Span, str]) -> str:
    lines = text.split("\n")
    for (start, end), term in sorted(terms.items(), reverse=True):
        before, after = lines[start.line - 1][: start.column - 1], lines[end.line - 1]
        after = after[end.column - 1 :]
        is_whole_side = before.rstrip().endswith("=") and not after.strip()
        lines[start.line - 1 : end.line] = [
            before + (term if is_whole_side else f"({term})") + after
        ]
    return "\n".join(lines)


def _with_defaults(options: SolverOptions) -> SolverOptions:
    return replace(options, seconds=options.seconds or SearchOptions().seconds)


SOLVER = SolverKind(Mimer, defaults=_with_defaults)
