"""Measures on a library: how well premises are found."""
