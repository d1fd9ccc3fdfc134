"""The MCP tools: each turns a request into a call, and its result into JSON."""
