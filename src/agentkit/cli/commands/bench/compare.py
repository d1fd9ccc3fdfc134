from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from agentkit.cli.output import JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.terminal import counted, say

if TYPE_CHECKING:
    from agentkit.bench.compare import Comparison
    from agentkit.runs.benchmark import BenchmarkRun

app = typer.Typer()


@app.command(epilog="Example: agentkit bench compare shell-1 server-1 --difference 10")
def compare(
    first: Annotated[str, typer.Argument(metavar="RUN", help="The baseline's ID.")],
    second: Annotated[str, typer.Argument(metavar="RUN", help="The ID of the run to test.")],
    difference: Annotated[
        float | None,
        typer.Option(
            metavar="POINTS",
            min=0.01,
            max=100,
            help="Size the suite for this difference; else for the one seen.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Pair two runs by obligation, and test whether one solves more."""
    from agentkit.bench import compare as pairing

    result = pairing.compare(_load(first), _load(second), difference and difference / 100)
    if as_json:
        say_json(result)
    else:
        say("\n".join(_lines(result)))


def _load(run_id: str) -> "BenchmarkRun":
    from agentkit.cli.run_lookup import find_run
    from agentkit.runs.benchmark import BenchmarkRun

    run, origin = find_run(run_id)
    if not isinstance(run, BenchmarkRun):
        raise AgentkitError(
            f"`{run_id}` is no benchmark", "`agentkit runs list --kind benchmark` shows them."
        )
    # Such a copy numbers its obligations, and only a digest can tell that two are the same.
    if origin and not run.discloses_names() and not all(each.digest for each in run.attempts):
        raise AgentkitError(
            f"the copy of `{run_id}` here does not name its obligations",
            "Compare in the clone that stores the run.",
        )
    return run


def _lines(result: "Comparison") -> Iterator[str]:
    sides = (result.first, result.second)
    width = max(len(side.id) for side in sides)
    for side in sides:
        yield f"{side.id:{width}}  {side.solved} of {result.pairs} solved, {len(side.alone)} alone"
    low, high = result.interval
    yield (
        f"Difference: {100 * result.difference:+.1f} points, 95% interval {100 * low:+.1f} to "
        f"{100 * high:+.1f}. McNemar's exact test: p = {result.p_value:.2g}."
    )
    yield _conclusion(result)
    for reason, names in result.left_out.items():
        yield f"Left out: {counted(len(names), 'obligation')} {reason}."
    yield from result.cautions


def _conclusion(result: "Comparison") -> str:
    if result.significant:
        better = result.second if result.difference > 0 else result.first
        return f"{better.id} solves more, by more than chance explains."
    shows = f"show a true difference of {100 * result.sized_for:.3g} points four times in five"
    if result.too_small:
        return f"The suite is too small to tell. It takes about {result.needed:,} pairs to {shows}."
    return f"No difference was shown, though this suite would {shows}."
