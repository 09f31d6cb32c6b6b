"""The program on the robot: ports, clock, the loop, signals and the run log."""
