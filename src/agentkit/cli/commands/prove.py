from pathlib import Path
from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag
from agentkit.errors import FileError
from agentkit.prove.options import DEFAULT_SECONDS, Options

app = typer.Typer()


@app.command(epilog="Example: agentkit prove src/Peano/Addition.lagda.md --apply")
def prove(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An Agda file with holes.")],
    line: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the holes on this line.")
    ] = None,
    seconds: Annotated[
        float,
        typer.Option(metavar="S", help="For each hole, loading and indexing apart."),
    ] = DEFAULT_SECONDS,
    probes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most questions to Agda, a hole.")
    ] = None,
    local: Annotated[
        bool, typer.Option("--local", help="Use only unqualified names, and add no import.")
    ] = False,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave out this lemma, its twins and what rests on it."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Search this many holes at once.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write the proofs.")] = False,
    as_json: JsonFlag = False,
) -> int:
    """Search for proofs of a file's holes, and print a patch.

    Exits 1 when a hole remains.
    """
    # Its numpy would slow `--help` down.
    from agentkit.cli.run_prove import run_prove

    if not file.is_file():
        raise FileError(str(file), None, "no such file", "Name an Agda source file.")
    options = Options(
        seconds=seconds,
        probes=probes,
        local=local,
        exclude=tuple(exclude or ()),
        excludes_twins=bool(exclude),
        jobs=jobs,
    )
    return run_prove(file.resolve(), line, options, apply, as_json)
