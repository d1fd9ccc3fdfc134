"""A receipt in a few lines: the cause first, then where to look."""

from agentkit.runs.receipt import Receipt


def summarise(receipt: Receipt) -> list[str]:
    lines = [f"{receipt.verdict}: `{receipt.command}` exited {receipt.exit_code}"]
    for error in receipt.diagnostics[:3]:
        lines.append(f"{error.file}:{error.line}: {error.severity}")
        lines.extend(f"  {line}" for line in error.message.splitlines()[:8])
    lines.extend(f"{finding.rule}: {finding.message}" for finding in receipt.findings)
    return [*lines, f"receipt {receipt.id}, tree {receipt.tree}", f"log {receipt.log}"]
