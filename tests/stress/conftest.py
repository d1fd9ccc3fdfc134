import pytest

from tests.support.repository import Repository

USERS_FILES = {
    "CLAUDE.md": "# Ours\r\n\r\nKeep this.\r\n",
    ".mcp.json": '{\n\t"mcpServers": {"other": {"command": "other"}}\n}\n',
    "docs/adr/001-first.md": "# ADR-001: First\n\n## Status\n\nAccepted.\n",
    "notes.txt": "A source.\n",
}


@pytest.fixture
def project(tmp_path):
    """A project with files of the user's, and a gate that notes when it reaches its end."""
    gate = f"sleep 0.2; echo done >> {tmp_path}/finished"
    settings = {"agentkit.yaml": f"gate:\n  commands:\n    check: {gate}\n"}
    return Repository.create(tmp_path / "project", USERS_FILES | settings)
