"""The arguments that several `bench` commands take."""

from pathlib import Path
from typing import Annotated

import typer

SuiteArgument = Annotated[
    Path, typer.Argument(metavar="SUITE", help="A benchmark-index.jsonl, or its folder.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Only this obligation. It may be a glob, and be repeated."),
]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N.")]
Jobs = Annotated[int, typer.Option(min=1, metavar="N", help="How many to work on at once.")]
Memory = Annotated[
    int | None,
    typer.Option(
        min=1,
        metavar="MB",
        help="For the checkers of all jobs together. By default, 3/4 of the machine's.",
    ),
]
