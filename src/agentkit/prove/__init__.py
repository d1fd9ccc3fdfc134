"""Proof search: tactics propose, the kept Agda sifts, and only batch Agda judges."""
