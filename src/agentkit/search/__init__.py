"""Finds declarations in the index: by name, by words, by type pattern, and for a goal."""
