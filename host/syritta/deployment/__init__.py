"""Putting the core on a robot's PC or on a MicroPython board."""
