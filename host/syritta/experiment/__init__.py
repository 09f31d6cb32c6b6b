"""The two-robot experiment: collecting a teacher's runs, and calibrating the simulated plant to them."""
