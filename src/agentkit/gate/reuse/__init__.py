"""Deciding whether a stored receipt stands in for a new run."""
