from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agentkit.cli.commands.bench.options import Jobs, Limit, Memory, Only, SuiteArgument
from agentkit.cli.output import JsonFlag
from agentkit.errors import AgentkitError
from agentkit.terminal import counted, warn

if TYPE_CHECKING:
    from agentkit.bench.solver import SolverOptions

app = typer.Typer()


@app.command(epilog="Example: agentkit bench run ../suite --solver mimer --jobs 2")
def run(
    path: SuiteArgument,
    solver: Annotated[
        str,
        typer.Option(metavar="NAME", help="gold, mimer, prove, an agent client, or a command."),
    ],
    arm: Annotated[
        Literal["server", "shell", "both"] | None,
        typer.Option(help="The tools that an agent is offered."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="An agent's model.")] = None,
    seconds: Annotated[
        float | None, typer.Option(min=0.001, metavar="S", help="The solver's time limit.")
    ] = None,
    max_turns: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="An agent's turns in one attempt.")
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(min=0.001, metavar="USD", help="What one attempt may cost.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An option of this solver's own."),
    ] = None,
    control: Annotated[
        bool, typer.Option("--control", help="Leave the original proofs in view.")
    ] = False,
    only: Only = None,
    limit: Limit = None,
    jobs: Jobs = 1,
    memory: Memory = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Hand the attempts to this Dask scheduler."),
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="RUN", help="Take this run up, and retry its anomalies.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Begin anew, even if the same run is unfinished.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Let an agent spend money.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Have a solver attempt each obligation, in a copy of its own, and judge what it leaves.

    After a kill, the same command goes on where it stopped.
    """
    from agentkit.bench.cluster import on_cluster
    from agentkit.bench.running import Runner
    from agentkit.bench.solver import SolverOptions
    from agentkit.bench.solver_choice import completed
    from agentkit.bench.solvers import SOLVERS
    from agentkit.bench.suite import read_suite
    from agentkit.cli.benchmarking import opened_bench, resources_for, show_progress, show_run

    if resume and fresh:
        raise AgentkitError("--resume and --fresh contradict each other", "Give one of them.")
    cluster = on_cluster(scheduler) if scheduler else None
    suite = read_suite(path)
    problems = suite.selection(only or ())[:limit]
    options = completed(
        SolverOptions(
            name=solver,
            arm=arm,
            model=model,
            seconds=seconds,
            max_turns=max_turns,
            max_cost_usd=max_cost,
            extra=dict(map(_setting, settings or ())),
        )
    )
    with opened_bench(suite) as bench:
        runner = Runner.begun(bench, problems, options, control=control, resume=resume, fresh=fresh)
        pending = len(runner.pending())
        if SOLVERS[options.name].spends_money and pending:
            _confirm(options, pending, yes)
        done = f", {len(problems) - pending:,} done before" if pending < len(problems) else ""
        label = " This is a control: the originals are in view." if control else ""
        warn(f"{runner.run_id}: {counted(pending, 'attempt')}{done}.{label}")
        finished = runner.run(resources_for(jobs, memory), show_progress, cluster)
    show_run(finished, as_json)
    if finished.anomalies:
        warn(f"To try the anomalies again, add `--resume {finished.id}`.")


def _setting(text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not (key and sign):
        raise AgentkitError(f"`--set {text}` is no KEY=VALUE", "Write it as `--set probes=200`.")
    return key, value


def _confirm(options: "SolverOptions", attempts: int, yes: bool) -> None:
    cap = options.max_cost_usd
    limits = [
        f"${cap:.2f} each and ${cap * attempts:.2f} in all" if cap else "no cap on their cost",
        *([f"{options.max_turns} turns each"] if options.max_turns else []),
        *([f"{options.seconds:g} s each"] if options.seconds else []),
    ]
    plan = f"{counted(attempts, 'attempt')} by {options.name}, with {', '.join(limits)}"
    if not yes:
        raise AgentkitError(f"this spends money: {plan}", "Add --yes to go on.")
    warn(f"Spending money: {plan}.")
