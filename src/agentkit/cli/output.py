"""What the commands share in printing a result."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from agentkit.terminal import write

PROBLEMS_FOUND = 1

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else.")]


def say_json(value: object) -> None:
    text = json.dumps(msgspec.to_builtins(value, enc_hook=os.fspath), indent=2)
    write(sys.stdout, text + "\n")


def short_path(path: Path) -> str:
    """Relative to the current folder when it lies beneath it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
