from typing import Annotated

import typer

from agentkit.cli.indexing import shown_task
from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.project.project import open_project
from agentkit.review import request
from agentkit.review.markdown import annotations, markdown_lines
from agentkit.review.text import review_lines
from agentkit.terminal import say, warn

app = typer.Typer()


@app.command(epilog="Example: agentkit review origin/main..HEAD")
def review(
    revisions: Annotated[
        str | None,
        typer.Argument(
            metavar="[BASE[..HEAD]]",
            help="By default, from where the branch began to the working tree.",
            show_default=False,
        ),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    annotate: Annotated[
        bool, typer.Option("--annotate", help="Print GitHub Actions annotations, on stderr.")
    ] = False,
    as_json: JsonFlag = False,
) -> int:
    """Show what changed mathematically.

    Exits 1 when a change needs a person.
    """
    if markdown and as_json:
        raise AgentkitError("--markdown and --json both name the output", "Give one of them.")
    with shown_task() as task:
        run = request.review(open_project(), revisions, task)
    if as_json:
        say_json(run.describe())
    else:
        say("\n".join(markdown_lines(run) if markdown else review_lines(run)))
    for line in annotations(run) if annotate else ():
        warn(line)
    return PROBLEMS_FOUND if run.concerns else 0
