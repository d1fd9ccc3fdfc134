"""Type patterns: how they are read, what is stored of each type, and how the two are matched."""
