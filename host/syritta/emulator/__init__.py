"""A Pioneer and an LMS200 that speak their real protocols, in the simulator's world."""
