"""The facts of a report's runs: gathered, held against figures, and bound to by links."""
