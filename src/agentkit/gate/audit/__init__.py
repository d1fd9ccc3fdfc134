"""Examining a run that exited 0, for what speaks against it."""
