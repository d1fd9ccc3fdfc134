"""Installing into a client repository: plan every write, then apply them."""
