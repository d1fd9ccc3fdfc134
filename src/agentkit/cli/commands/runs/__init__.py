import typer

from agentkit.cli.commands.runs import cite, importing, listing, show, stats, wait

app = typer.Typer(
    name="runs",
    help="The evidence: logged calls, gate receipts and benchmark results.",
    epilog="Example: agentkit runs list",
)
for command in (importing, listing, show, stats, wait, cite):
    app.add_typer(command.app)
