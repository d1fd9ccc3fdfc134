"""What agentkit knows about each proof checker."""

from agentkit.checkers.registry import CHECKERS

__all__ = ["CHECKERS"]
