"""Agda: batch runs for verdicts, and a kept interactive process for questions."""
