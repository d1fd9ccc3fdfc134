"""The client repository: its root, its git data and its settings."""
