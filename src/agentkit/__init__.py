"""Tools for coding agents in proof libraries, and evidence of what they did."""

from agentkit.forwarding import forward_old_names

__version__ = "0.1.0"

forward_old_names()
