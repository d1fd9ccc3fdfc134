import typer

from agentkit.cli.output import PROBLEMS_FOUND, JsonFlag, say_json
from agentkit.project.checkout import find_checkout
from agentkit.terminal import counted, say

app = typer.Typer()


@app.command(epilog="Example: agentkit doctor --json")
def doctor(as_json: JsonFlag = False) -> None:
    """Try the install: its hooks, its servers and their checker. Exit 1 on a problem."""
    # Late, since `--help` and completion load every command, and MCP's SDK takes a second.
    from agentkit.install.doctor.examination import examine

    checks = []
    for check in examine(find_checkout()):
        checks.append(check)
        if not as_json:
            say(f"{check.status:8} {check.message}")
            if check.remedy:
                say(f"{'':8} {check.remedy}")
    problems = sum(check.status == "problem" for check in checks)
    if as_json:
        say_json({"ok": not problems, "checks": [check._asdict() for check in checks]})
    else:
        say(f"{counted(problems, 'problem')} found." if problems else "No problem found.")
    raise typer.Exit(PROBLEMS_FOUND if problems else 0)
