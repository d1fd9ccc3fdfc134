"""The difference between two states of a file."""

import difflib

from agentkit.install.draft import Node, Symlink


def unified_diff(name: str, before: Node, after: Node) -> str:
    old, new = (
        f"{side}/{name}" if node else "/dev/null" for side, node in (("a", before), ("b", after))
    )
    lines = difflib.unified_diff(_lines(before), _lines(after), old, new)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _lines(node: Node) -> list[str]:
    if isinstance(node, Symlink):
        return [f"(a link to {node.target})\n"]
    if node and b"\0" in node.data:
        return [f"({len(node.data):,} bytes, not text)\n"]
    return [line.decode(errors="replace") for line in node.data.splitlines(True)] if node else []
