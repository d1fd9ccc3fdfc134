from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.commands.bench.options import Jobs, Memory
from agentkit.cli.output import JsonFlag, say_json
from agentkit.terminal import counted, say, tally

app = typer.Typer()


@app.command(epilog="Example: agentkit bench mine ../suite --count 200 --per-module 4")
def mine(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    count: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many obligations, at most.")
    ] = 100,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the sample.")] = 0,
    whole_modules: Annotated[
        bool, typer.Option("--whole-modules", help="Hide all of a module's proofs at once.")
    ] = False,
    per_module: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="At most N from one module.")
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this module or lemma, or glob. Can be repeated."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Not this module or lemma, or glob. Can be repeated."),
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Verify each one, and replace those that are bad.")
    ] = False,
    jobs: Jobs = 1,
    memory: Memory = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a suite of this library's lemmas, with their proofs taken out."""
    from msgspec.structs import asdict

    from agentkit.bench import mining
    from agentkit.bench.screening import mine_verified
    from agentkit.cli.benchmarking import resources_for
    from agentkit.cli.indexing import shown_task
    from agentkit.project.project import open_project

    options = mining.MiningOptions(
        count=count,
        seed=seed,
        whole_modules=whole_modules,
        per_module=per_module,
        include=include or (),
        exclude=exclude or (),
    )
    with shown_task() as task:
        rows, provenance = (
            mine_verified(open_project(), folder, options, resources_for(jobs, memory), task)
            if verify
            else mining.mine(open_project(), folder, options, task)
        )
    tiers = Counter(each.difficulty for each in rows)
    if as_json:
        say_json({"suite": folder, "total": len(rows), **asdict(provenance), "by_tier": tiers})
        return
    for reason, number in provenance.left_out.items():
        say(f"Left out {number:,}: {reason}.")
    shortfall = ", which is all that there are" if len(rows) < count else ""
    say(f"{counted(len(rows), 'obligation')} in {folder}{shortfall}.")
    advice = "All verify." if verify else "Check them with `agentkit bench verify`."
    say(f"Computed tiers: {tally(tiers)}. {advice}")
