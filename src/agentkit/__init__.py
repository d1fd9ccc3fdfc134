"""Gates, field reports and an evidence site for coding agents in proof libraries."""

__version__ = "0.1.0"
