"""Measures on a library: how well premises are found, and how many lemmas a solver proves."""
