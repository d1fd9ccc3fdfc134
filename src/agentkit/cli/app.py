"""The typer application. A command is a module in `commands` with an `app`, in `BY_PURPOSE`."""

import importlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from agentkit import __version__
from agentkit.cli import commands
from agentkit.cli.command_list import BY_PURPOSE, CommandList, CommandsByPurpose
from agentkit.errors import AgentkitError
from agentkit.project.checkout import find_checkout
from agentkit.runs.location import fallback_stores
from agentkit.terminal import say

COMMANDS = tuple(name for names in BY_PURPOSE.values() for name in names)


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="agentkit",
        cls=CommandsByPurpose if tuple(names) == COMMANDS else CommandList,
        help="Tools for coding agents in proof libraries, and evidence of what they did.",
        epilog="Example: agentkit init --yes && agentkit gate",
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name in names:
        app.add_typer(importlib.import_module(f"{commands.__name__}.{name}").app)
    return app


def run_app(arguments: Sequence[str]) -> int:
    # Only the named command is imported, with the libraries that it needs.
    app = build_app(arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS)
    _adopt_stray_runs()
    try:
        code = app(list(arguments or ["--help"]), prog_name="agentkit", standalone_mode=False)
    except typer.Abort as abort:
        raise KeyboardInterrupt from abort
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "agentkit"
        raise AgentkitError(error.format_message(), f"See `{command} --help`.") from error
    return code if isinstance(code, int) else 0


def _adopt_stray_runs() -> None:
    """Any command that can rescues the runs that a sandboxed one left in a worktree."""
    with suppress(AgentkitError, OSError):  # The command itself says so, if it needs the store.
        if fallback_stores(checkout := find_checkout()):
            from agentkit.runs.store import Store  # It loads every kind of run.

            Store(checkout).move_sandbox_runs()


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"agentkit {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
