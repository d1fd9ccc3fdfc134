import importlib
from typing import Any

import typer

from agentkit.cli.command_list import CommandList

_MODULES = {
    "import": "importing",
    "list": "listing",
    "show": "show",
    "stats": "stats",
    "wait": "wait",
    "cite": "cite",
    "prune": "prune",
    "push": "sharing",
    "fetch": "sharing",
}


class _OnDemand(CommandList):
    """Imports only the command that is asked for, with the libraries that it needs."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # An unknown name loads them all, so that the nearest can be suggested.
        for name in {cmd_name} & _MODULES.keys() or _MODULES:
            command = importlib.import_module(f"{__name__}.{_MODULES[name]}").app
            group = typer.Typer(add_completion=False, rich_markup_mode=self.rich_markup_mode)
            group.add_typer(command)
            self.commands.update(typer.main.get_group(group).commands)
        return self.commands.get(cmd_name)


app = typer.Typer(
    name="runs",
    cls=_OnDemand,
    help="Read, import, cite and share the stored evidence.",
    epilog="Example: agentkit runs list",
)
