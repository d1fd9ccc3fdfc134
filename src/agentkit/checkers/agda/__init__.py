"""Agda 2.6.2 to 2.8."""

from agentkit.checkers.agda.diagnostics import parse_diagnostics

PROGRAMS: tuple[str, ...] = ("agda",)

__all__ = ["parse_diagnostics"]
