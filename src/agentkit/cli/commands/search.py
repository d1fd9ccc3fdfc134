from typing import Annotated

import typer

from agentkit.cli.output import JsonFlag

app = typer.Typer()


@app.command(epilog="Example: agentkit search --type '_ + _ ≡ _ + _'")
def search(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORDS]...", help="Plain words.")
    ] = None,
    name: Annotated[str, typer.Option(metavar="TEXT", help="A part of the full name.")] = "",
    pattern: Annotated[
        str, typer.Option("--type", metavar="PATTERN", help="A pattern that the type matches.")
    ] = "",
    hole: Annotated[
        str | None,
        typer.Option(
            "--for", metavar="FILE:LINE", help="Rank for this hole, and ask Agda what fits."
        ),
    ] = None,
    within: Annotated[
        str | None, typer.Option("--in", metavar="FILE", help="Keep what this file may import.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="List this many.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """Find declarations in the library and all that it depends on."""
    from agentkit.cli.run_search import run_search  # Its numpy would slow `--help` down.
    from agentkit.search.query import Query

    query = Query(words=" ".join(words or ()), name=name, pattern=pattern, limit=limit)
    run_search(query, hole, within, as_json)
