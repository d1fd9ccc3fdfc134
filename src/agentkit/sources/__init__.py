"""Which files count as sources, their digest, and checking a tree out."""
