"""Lean 4, with Lake."""

from agentkit.checkers.lean.diagnostics import parse_diagnostics

PROGRAMS: tuple[str, ...] = ("lake", "lean")

__all__ = ["parse_diagnostics"]
