"""Gates, field reports and an evidence site for coding agents in proof libraries."""

from agentkit.forwarding import forward_old_names

__version__ = "0.1.0"

forward_old_names()
