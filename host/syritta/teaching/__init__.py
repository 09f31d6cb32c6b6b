"""Controllers from examples: recorded runs, a one-step fit, and fitting by how the model drives."""
