import sys
from typing import Annotated

import typer
from typer.core import TyperCommand

from agentkit.cli.output import JsonFlag, say_json
from agentkit.errors import AgentkitError
from agentkit.gate.console import console_control
from agentkit.gate.control import Control
from agentkit.gate.exit_codes import Outcome, exit_status
from agentkit.gate.request import Request, judge, judge_all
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
    every: Annotated[bool, _flag("--all", "Run each of the project's gates, as CI does.")] = False,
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
    """Run the acceptance command, and store a receipt.

    Exits as the command did.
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
    if every and (name or request.command or detach):
        raise AgentkitError(
            "`--all` takes no gate's name, command or `--detach`",
            "Leave out `--all`. To detach, start each gate by its name.",
        )
    if detach:
        _detach(request, as_json)
        return
    stream = sys.stderr if as_json else sys.stdout
    with console_control(stream if verbose else None) as control:
        status = (_run_all if every else _run_one)(request, control, as_json)
    raise typer.Exit(status)


def report(outcome: Outcome, as_json: bool) -> None:
    if as_json:
        say_json(outcome.describe())
    else:
        say("\n".join(summarise(outcome.receipt, outcome.reused)))


def _run_one(request: Request, control: Control, as_json: bool) -> int:
    outcome = judge(open_project(), request, control)
    report(outcome, as_json)
    return exit_status(outcome.receipt)


def _run_all(request: Request, control: Control, as_json: bool) -> int:
    """The exit code of the first gate that fails. The rest still run."""
    outcomes = []
    for outcome in judge_all(open_project(), request, control):
        outcomes.append(outcome)
        if not as_json:
            say("\n".join(summarise(*outcome)) + "\n")
    receipts = [each.receipt for each in outcomes]
    status = next(filter(None, map(exit_status, receipts)), 0)
    if as_json:
        say_json({"gates": [each.describe() for each in outcomes], "passed": status == 0})
    else:
        say("gates: " + ", ".join(f"{each.gate} {each.verdict}" for each in receipts))
    return status


def _detach(request: Request, as_json: bool) -> None:
    from agentkit.gate.detach import detach

    outcome = detach(open_project(), request)
    if as_json:
        report(outcome, as_json)
        return
    say(outcome.receipt.id)
    warn(f"This is no verdict yet. Get it: agentkit runs wait {outcome.receipt.id}")
