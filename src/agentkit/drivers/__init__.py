"""Running a prover, behind one typed interface."""
