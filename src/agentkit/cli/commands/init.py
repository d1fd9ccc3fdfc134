from typing import Annotated, cast

import typer

from agentkit.cli.output import JsonFlag
from agentkit.cli.plans import DryRunFlag, YesFlag, carry_out
from agentkit.errors import AgentkitError
from agentkit.install import registry
from agentkit.install.choices import Choices
from agentkit.install.clients import CLIENTS
from agentkit.install.gate_program import shown_gate
from agentkit.install.plan import Plan
from agentkit.install.planning import plan_install
from agentkit.install.private import is_private
from agentkit.project.checkout import find_checkout
from agentkit.project.project import open_project
from agentkit.project.settings.agents import ClientName, HookKind
from agentkit.terminal import say
from agentkit.toolchain.detect import gate_setup

app = typer.Typer()


def _command(help: str) -> typer.models.OptionInfo:
    return cast(typer.models.OptionInfo, typer.Option(metavar="CMD", help=help))


@app.command(epilog="Example: agentkit init --agent claude --gate 'make check' --dry-run")
def init(
    yes: YesFlag = False,
    dry_run: DryRunFlag = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Add a client: {', '.join(CLIENTS)}. Repeatable."),
    ] = None,
    gate: Annotated[str | None, _command("The acceptance command. Detected if unset.")] = None,
    launcher: Annotated[str | None, _command("Such as 'nix develop --command'.")] = None,
    server: Annotated[str | None, _command("An MCP server in place of the built-in one.")] = None,
    hook: Annotated[HookKind | None, typer.Option(help="How commits are gated.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="For you alone: git sees nothing, in any worktree.")
    ] = False,
    share: Annotated[
        bool,
        typer.Option("--share", help="Make the private install the team's, with its settings."),
    ] = False,
    source: Annotated[
        list[str] | None,
        typer.Option(
            "--from",
            metavar="SOURCE",
            help="Add skills and instruction from a folder, or a git URL[#REF]. Repeatable.",
        ),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Drop a source. Repeatable.")
    ] = None,
    record: Annotated[
        bool, typer.Option("--record", help="This repository holds other projects' reports.")
    ] = False,
    ci: Annotated[bool, typer.Option("--ci", help="Write a GitHub Actions workflow.")] = False,
    ci_source: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where that workflow gets agentkit: git+URL@COMMIT."),
    ] = None,
    new_worktree: Annotated[bool, typer.Option("--new-worktree", hidden=True)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Install the instruction, skills, MCP server and hooks. Run it again to update them."""
    checkout = find_checkout()
    if new_worktree and not is_private(checkout):
        return
    clients = tuple(map(_client, agent or ()))
    if private and share:
        raise AgentkitError("--private and --share contradict each other", "Give one of them.")
    choices = Choices(
        clients=clients,
        gate=gate,
        launcher=launcher,
        server=server,
        hook=hook,
        private=private,
        ci=ci or ci_source is not None,
        ci_source=ci_source,
        new_worktree=new_worktree,
        sources=tuple(source or ()),
        without=tuple(without or ()),
        share=share,
        record=record,
    )
    plan = carry_out(
        checkout,
        lambda: plan_install(open_project(afresh=private), choices),
        yes=yes or new_worktree,
        dry_run=dry_run,
        as_json=as_json,
        quiet=new_worktree,
    )
    if not (dry_run or new_worktree):
        registry.register(checkout.root)
    if not (as_json or new_worktree):
        say(_closing(plan, dry_run))


def _client(name: str) -> ClientName:
    for known in CLIENTS:
        if known == name.lower():
            return known
    raise AgentkitError(
        f"there is no agent client named `{name}`",
        f"Use one of: {', '.join(CLIENTS)}. `other` gets AGENTS.md and a printed MCP entry.",
    )


def _closing(plan: Plan, dry_run: bool) -> str:
    if not plan.changes:
        return "Nothing to change."
    if dry_run:
        return "Nothing was written."
    skipped = any(note.kind == "skipped" for note in plan.notes)
    done = "Installed, except for what is skipped above." if skipped else "Installed."
    project = open_project()
    if project.settings.reports.shared:
        return f"{done} This is a record, which takes reports in {project.settings.reports.folder}."
    if (setup := gate_setup(project)).commands:
        done += f" The gate is {shown_gate(setup)}."
    if plan.private_home:
        done += f" Settings and reports live in {plan.private_home}."
    return f"{done} Try it with `agentkit doctor`."
