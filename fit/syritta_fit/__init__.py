"""Learning from arrays."""
