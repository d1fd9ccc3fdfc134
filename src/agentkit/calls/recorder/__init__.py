"""Relaying a stdio server, and writing a journal of its calls."""
