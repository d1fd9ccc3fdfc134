"""The lists of commands in `--help`."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from typer.core import TyperGroup

# In the order of the work, which `--help` and the manual's page of commands both follow.
BY_PURPOSE = {
    "Set up": ("demo", "init", "update", "doctor", "uninstall", "skills"),
    "Find and prove": ("search", "lookup", "prove", "index"),
    "Check the work": ("gate", "verify", "review"),
    "Serve an agent, and log its calls": ("serve", "record", "runs"),
    "Report and publish": ("report", "adr", "site"),
    "Measure and export": ("bench", "corpus"),
}


class CommandList(TyperGroup):
    """Lists each command with its whole first sentence, which typer would cut to fit a line."""

    def sections(self, ctx: Any) -> Mapping[str, Sequence[str]]:
        return {"Commands": self.list_commands(ctx)}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        summaries = {
            name: command.get_short_help_str(limit=sys.maxsize)
            for name in self.list_commands(ctx)
            if (command := self.get_command(ctx, name))
        }
        width = max(map(len, summaries))
        for heading, names in self.sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summaries[name]) for name in names])


class CommandsByPurpose(CommandList):
    def sections(self, ctx: Any) -> Mapping[str, Sequence[str]]:
        return BY_PURPOSE
