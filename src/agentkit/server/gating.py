"""`check_project`: the project's gate, with the receipt that `agentkit gate` would write."""

from agentkit.gate.definition import resolve_gate
from agentkit.gate.running import run_gate
from agentkit.server.arguments import CheckProject
from agentkit.server.call import Call, milliseconds_since
from agentkit.server.diagnostics import describe_diagnostics
from agentkit.server.failures import Answer
from agentkit.server.service import Service


def check_project(service: Service, call: Call, request: CheckProject) -> Answer:
    project = service.workspace(request.project_path).project
    receipt = run_gate(project, resolve_gate(project, request.target))
    return {
        "success": receipt.verdict == "green",
        "receipt": receipt.id,
        "verdict": {"exitCode": receipt.exit_code, "equivalentTo": receipt.command},
        **describe_diagnostics(receipt.diagnostics, request.max_diagnostics),
        "elapsedMs": milliseconds_since(call.began),
        "project": {"root": project.root},
    }
