from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.commands.bench.options import Jobs, Memory, SuiteArgument
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.terminal import say, warn

app = typer.Typer()


@app.command(epilog="Example: agentkit bench judge ../suite Peano-Order-5f1c2e Answer.agda")
def judge(
    path: SuiteArgument,
    obligation: Annotated[str, typer.Argument(metavar="ID", help="The obligation's.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The answer, under any name.")],
    as_json: JsonFlag = False,
) -> int:
    """Judge one answer.

    Exits 1 when it is no solve.
    """
    from msgspec.structs import asdict

    from agentkit.bench.suite import read_suite
    from agentkit.cli.benchmarking import opened_bench
    from agentkit.cli.indexing import shown_task
    from agentkit.files import read_text

    suite = read_suite(path)
    problem, answer = suite.problem(obligation), read_text(file).encode()
    with opened_bench(suite) as bench, shown_task() as task:
        verdict = bench.judge(problem, answer, task)
    if as_json:
        say_json(asdict(verdict))
    else:
        say(f"{verdict.status}. {verdict.reason}" if verdict.reason else verdict.status)
    return 0 if verdict.solved else PROBLEMS_FOUND


@app.command(epilog="Example: agentkit bench rejudge benchmark-20261225-031502-7f3a9c")
def rejudge(
    run_id: Annotated[str, typer.Argument(metavar="RUN", help="A run of `bench run`.")],
    path: Annotated[
        Path | None, typer.Option("--suite", metavar="SUITE", help="If it has moved since.")
    ] = None,
    jobs: Jobs = 1,
    memory: Memory = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge a run's stored files again, and store the verdicts as a new run."""
    from agentkit.bench.running import Runner, stored_plan
    from agentkit.bench.suite import read_suite
    from agentkit.cli.benchmarking import opened_bench, resources_for, show_progress, show_run
    from agentkit.project.project import open_project
    from agentkit.runs.store import Store

    files, plan = stored_plan(Store(open_project().checkout), run_id)
    with opened_bench(read_suite(path or Path(plan.suite))) as bench:
        run = Runner.rejudging(bench, run_id).run(resources_for(jobs, memory), show_progress)
    for each in run.attempts:
        if (was := files.attempt(each.obligation)) and was.status != each.status:
            warn(f"{each.obligation} was {was.status}, and is {each.status}.")
    show_run(run, as_json)
