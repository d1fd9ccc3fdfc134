"""What changed mathematically between two indexes."""
