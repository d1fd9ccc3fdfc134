"""Running Narya: once for a verdict, and in its ProofGeneral mode for questions."""
