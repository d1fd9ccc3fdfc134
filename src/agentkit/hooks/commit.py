"""The commit hook: no commit without a green gate."""

from agentkit.gate.definition import resolve_gate
from agentkit.gate.running import exit_status, run_gate
from agentkit.gate.summary import summarise
from agentkit.project.project import open_project
from agentkit.terminal import warn


def gate_commit() -> int:
    project = open_project()
    receipt = run_gate(project, resolve_gate(project))
    warn("\n".join(summarise(receipt)))
    return exit_status(receipt)
