"""MCP calls: recording them, importing them from logs, and saying how each ended."""
