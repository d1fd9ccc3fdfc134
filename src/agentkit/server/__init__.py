"""The built-in Agda MCP server."""
