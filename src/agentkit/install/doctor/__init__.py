"""Whether an install works, found out by trying it."""
