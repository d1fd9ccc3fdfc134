"""The evidence: run records, their store, and the redacted copies that reports cite."""
