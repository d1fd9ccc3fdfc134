"""Rocq, and Coq before it."""

from agentkit.checkers.rocq.diagnostics import parse_diagnostics

PROGRAMS: tuple[str, ...] = ("coqc", "rocq")

__all__ = ["parse_diagnostics"]
