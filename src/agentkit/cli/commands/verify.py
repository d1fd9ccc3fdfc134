from collections.abc import Iterator
from typing import Annotated

import typer

from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.cli.run_display import UNKNOWN, finding_line, table
from agentkit.gate.console import console_control
from agentkit.gate.summary import summarise
from agentkit.gate.verify import Verification, Verified
from agentkit.project.project import open_project
from agentkit.runs.committed import THIS_CLONE
from agentkit.terminal import counted, say, tally, warn

app = typer.Typer()

_FINDINGS_SHOWN = 10


@app.command(epilog="Example: agentkit verify origin/main..HEAD")
def verify(
    revisions: Annotated[
        str, typer.Argument(metavar="[REV or RANGE]", help="One commit, or a range.")
    ] = "HEAD",
    gate: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A named gate; else the first, or the one for commits."),
    ] = None,
    run: Annotated[
        bool, typer.Option("--run", help="Gate those that have none, away from the working tree.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say which commits have a green receipt.

    Exits 1 if any has none.
    Receipts come from this clone, from reports in those commits, and from `runs fetch`.
    """
    verification = Verification(open_project(), revisions, gate)
    if run:
        _run_missing(verification)
    commits = verification.results()
    missing = [each.commit for each in commits if each.receipt is None]
    if as_json:
        say_json({"commits": commits, "missing": missing})
    else:
        say("\n".join(_lines(commits)))
        if missing and not run:
            again = " ".join(
                ["agentkit verify --run", *(["--gate", gate] if gate else []), revisions]
            )
            say(f"Gate the others: {again}")
    if missing:
        raise typer.Exit(PROBLEMS_FOUND)


def _run_missing(verification: Verification) -> None:
    with console_control() as control:
        for commit, receipt in verification.run_missing(control):
            lines = summarise(receipt)
            shown = lines[:1] if receipt.verdict == "green" else lines
            warn(f"{commit.id[:12]}  " + "\n  ".join(shown))
    if control.cancel.is_set():
        raise KeyboardInterrupt


def _lines(commits: list[Verified]) -> Iterator[str]:
    rows = table(map(_row, commits)).split("\n") if commits else []
    previous = None
    for each, row in zip(commits, rows, strict=True):
        yield row
        if each.finding_counts:
            yield from (f"  {line}" for line in _findings(each, previous))
        previous = each
    green = [each for each in commits if each.receipt]
    yield f"{len(green):,} of {counted(len(commits), 'commit')} verified."
    if any(each.origin != THIS_CLONE for each in green):
        yield "A receipt from elsewhere could be forged. Only a rerun, as in CI, is proof."


def _row(each: Verified) -> tuple[str, ...]:
    gate = each.gate and f"gate {each.gate}"
    if each.decided_by and not each.receipt:
        gate = f"{gate}: {each.state} in {each.decided_by}"
    receipt = each.receipt or "no green receipt"
    return each.commit[:12], receipt, gate or UNKNOWN, each.origin or UNKNOWN, each.subject


def _findings(each: Verified, previous: Verified | None) -> Iterator[str]:
    """Their numbers, and those that the commit before did not have."""
    yield f"findings: {tally(each.finding_counts)}"
    new = [found for found in each.findings if not (previous and found in previous.findings)]
    yield from map(finding_line, new[:_FINDINGS_SHOWN])
    if new[_FINDINGS_SHOWN:]:
        yield f"and more: agentkit runs show {each.decided_by}"
