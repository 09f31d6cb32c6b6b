"""Recorded laser logs, and the onboard tracker run over them."""
