"""Collecting a teacher's runs, on the emulator or on a robot."""
