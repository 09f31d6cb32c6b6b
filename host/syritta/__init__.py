"""Motion camouflage for Pioneer robots and for simulation."""
