"""A further command is a module here with an `app`, and a line below.

Each imports its heavy libraries only when it runs.
"""

from importlib import import_module

import typer

from agentkit.cli.command_list import CommandList

_MODULES = ("mine", "verify", "run", "judge", "compare", "retrieval")

app = typer.Typer(
    name="bench",
    cls=CommandList,
    help="Measure search and solvers on this library.",
    epilog="Example: agentkit bench run ../suite --solver mimer",
)
for _name in _MODULES:
    app.add_typer(import_module(f"{__name__}.{_name}").app)
