import sys
from typing import Annotated

import typer
from typer.core import TyperCommand

from agentkit.cli.output import JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.gate.console import console_control
from agentkit.gate.exit_codes import Outcome, exit_status
from agentkit.gate.request import Request, judge
from agentkit.gate.summary import summarise
from agentkit.project.project import open_project
from agentkit.terminal import say, warn

app = typer.Typer()


class _CommandAfterDashes(TyperCommand):
    """Keeps `-- CMD…` apart from the gate's name, which the parser alone would not."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        if "--" in args:
            dashes = args.index("--")
            args, ctx.meta["command"] = args[:dashes], args[dashes + 1 :]
            if not ctx.meta["command"] and not ctx.resilient_parsing:
                raise AgentkitError("no command follows `--`", "Give one, or leave out `--`.")
        return super().parse_args(ctx, args)


def _flag(name: str, text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, help=text)
    return option


@app.command(cls=_CommandAfterDashes, epilog="Example: agentkit gate check-certificates --detach")
def gate(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="A named gate; else the first.")] = None,
    staged: Annotated[bool, _flag("--staged", "Judge the tree that would be committed.")] = False,
    fresh: Annotated[bool, _flag("--fresh", "With --staged, reuse no receipt.")] = False,
    strict: Annotated[bool, _flag("--strict", "Fail on any finding, with 123.")] = False,
    no_audit: Annotated[
        bool, _flag("--no-audit", "Believe the exit code. This is no acceptance run.")
    ] = False,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop it after this long, with 124.")
    ] = None,
    detach: Annotated[bool, _flag("--detach", "Print a run ID at once, for `runs wait`.")] = False,
    verbose: Annotated[bool, _flag("--verbose", "Stream all of the command's output.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run the acceptance command, exit with its code, and write a receipt.

    `-- CMD…` runs that command instead, which is never an acceptance run.
    """
    request = Request(
        name=name,
        command=context.meta.get("command", ()),
        staged=staged,
        fresh=fresh,
        strict=strict,
        audit=not no_audit,
        timeout=timeout,
    )
    if detach:
        _detach(request, as_json)
        return
    stream = sys.stderr if as_json else sys.stdout
    with console_control(stream if verbose else None) as control:
        outcome = judge(open_project(), request, control)
    report(outcome, as_json)
    raise typer.Exit(exit_status(outcome.receipt))


def report(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        say_json(outcome.describe())
    else:
        say("\n".join(summarise(outcome.receipt, outcome.reused)))


def _detach(request: Request, as_json: bool) -> None:
    from agentkit.gate.detach import detach

    outcome = detach(open_project(), request)
    if as_json:
        report(outcome, as_json)
        return
    say(outcome.receipt.id)
    warn(f"This is no verdict yet. Get it: agentkit runs wait {outcome.receipt.id}")
