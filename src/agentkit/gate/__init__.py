"""The gate: which command it is, which sources it judges, running it, and auditing a zero."""
