"""`report check` on a hundred reports, beside the same command on one."""

import random
import subprocess
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from agentkit.project.checkout import find_checkout
from agentkit.reports.evidence import Stamp, write_evidence
from agentkit.runs.calls import Call, CallsRun
from agentkit.runs.cited import CitedRuns
from agentkit.runs.identity import new_run_id
from agentkit.runs.receipt import Receipt
from agentkit.runs.redaction import Disclosure
from agentkit.runs.store import Store
from benchmarks.harness import Result, duration, isolated_environment, seconds_of, side_by_side

REPORTS = 100
TARGET = 3
SOURCES = "5" * 64

# About 3.5 KB when filled in, with a dozen claims: the size of a report in a real record.
HEADER = """\
# 2026-12-01, a library: synthetic report {number}

+  **Date**: 2026-12-01.
+  **Harness**: Claude Code 2.1.340.
+  **Model**: not recorded.
+  **Effort**: not recorded.
+  **Repository**: example/library.
+  **Issue or pull request**: issue {number}.
+  **Tools called**: check_file {checks}, type_of 3.
"""
OPENING = """The session added {number} lemmas on congruence lattices to three literate modules,
about 900 lines together, and moved one definition to a new home. Each module was planned on paper,
written whole, and then corrected from the diagnostics. Nothing in the existing interfaces had to
change, although two names were deprecated on the way. At the end the whole-library gate passed,
and the work went up for review as one pull request."""
SECTIONS = {
    "Tools used": """`check_file` {checks} times, 2 to 4 s each with the imported interfaces warm.
    Four of the {checks} `check_file` calls were rejected, each for a different reason. `type_of`
    three times, to read the types of lemmas whose names do not give the order of their arguments.
    No hole was opened, so `get_goal` and `fill_hole` went unused. The other signatures came from
    searching the sources, which was quick enough for a library of this size.""",
    "What worked": """The diagnostics named the cause in every round but one. `UnequalTerms` gave
    both sides of the mismatch, which showed that a transport ran in the wrong direction.
    `AmbiguousName` listed the two candidates with the `open` that brought each into scope, so the
    repair was one `renaming`. A typical `type_of` came back in about 3 s, and its answer had the
    generalized arguments in the checker's own order, which is what a client of the module meets.
    The server found the worktree without being told, and every answer named the root that it had
    used. A green answer could be trusted without reading the output, and the gate agreed with it
    on all 212 modules.""",
    "What was awkward or missing": """An `UnsolvedConstraints` diagnostic came first with no range,
    and its text ran to several hundred fragments; the useful one was the second. The slowest
    `check_file` took 4 s, nearly all of it spent loading interfaces, so a warm process would help
    more than a faster checker. No tool reports the time of each definition or the peak of the
    heap, and both questions went to the command line with `--profile=definitions`. A clash in a
    barrel two levels up is invisible from the new module, and only the gate showed it. An option
    to check the importers as well would have saved a round.""",
    "Command line comparison": """About even for this work. Six checks from the shell took 2.4 to
    4.9 s each, with the start of the development shell included. The server's advantage was the
    structured answer, with its code and range, in place of a page of text to scroll through. For
    profiling and for the release checks the command line was the only loop, since they need flags
    that the server does not pass, and they ran in the background while the next module was being
    written.""",
}


def run(scratch: Path) -> Iterator[Result]:
    environment, root = isolated_environment(scratch), scratch / "record"
    subprocess.run(["git", "init", "--quiet", root], env=environment, check=True)
    store = Store(find_checkout(root))
    paths = [write_report(store, root / "reports", number) for number in range(1, REPORTS + 1)]

    def check(*reports: Path) -> None:
        command = ["agentkit", "report", "check", "--strict", *reports]
        subprocess.run(command, cwd=root, env=environment, check=True, stdout=subprocess.DEVNULL)

    check(paths[0])
    one, every = side_by_side(
        lambda: seconds_of(lambda: check(paths[0])), lambda: seconds_of(check), rounds=7
    )
    yield Result(
        f"`report check` on {REPORTS} reports",
        duration(every),
        f"one report, {duration(one)}",
        f"{every / one:.2f}",
        f"at most {TARGET}",
        every <= TARGET * one,
    )


def write_report(store: Store, folder: Path, number: int) -> Path:
    session, checks = f"session-{number}", random.Random(number).randint(8, 40)
    started = datetime(2026, 12, 1, tzinfo=UTC) + timedelta(hours=number)
    copies = []
    for each in _runs(session, started, checks):
        store.save(each)
        copies.append(CitedRuns(folder).cite(store, each.id, Disclosure()))
    evidence = write_evidence(copies, [session], Stamp(SOURCES, started + timedelta(hours=1)))
    bullets = (
        textwrap.fill(
            " ".join(text.split()), 80, initial_indent=f"+  **{label}**.  ", subsequent_indent="   "
        )
        for label, text in {**SECTIONS, "Evidence": evidence}.items()
    )
    path = folder / f"2026-12-01-report-{number}.md"
    text = "\n".join([HEADER, OPENING, "", *bullets, ""])
    path.write_text(text.format(number=number, checks=checks), encoding="utf-8")
    return path


def _runs(session: str, started: datetime, checks: int) -> tuple[CallsRun, Receipt]:
    tools = ["check_file"] * checks + ["type_of"] * 3
    log = tuple(
        Call(
            key=f"{session}-{index}",
            tool=tool,
            started=started,
            seconds=2.0 + index % 3 if tool == "check_file" else 3.0,
            outcome="rejected" if index < 4 else "ok",
        )
        for index, tool in enumerate(tools)
    )
    calls = CallsRun(
        id=new_run_id("calls", started),
        started=started,
        session=session,
        scripted=True,
        client="Claude Code",
        client_version="2.1.340",
        log=log,
    )
    receipt = Receipt(
        id=new_run_id("gate", started),
        started=started,
        session=session,
        scripted=True,
        verdict="green",
        acceptance=True,
        command="make check",
        sources=SOURCES,
        seconds=20.0,
    )
    return calls, receipt
