"""The tools for Narya, under the names, arguments and keys that narya-mcp gave them."""
