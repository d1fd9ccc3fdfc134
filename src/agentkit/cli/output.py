"""What the commands share in printing a result."""

import json
import os
import sys
from typing import Annotated

import msgspec
import typer

from agentkit.terminal import write

PROBLEMS_FOUND = 1

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else.")]


def say_json(value: object) -> None:
    text = json.dumps(msgspec.to_builtins(value, enc_hook=os.fspath), indent=2)
    write(sys.stdout, text + "\n")
