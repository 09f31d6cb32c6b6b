"""The shell for a MicroPython board. docs/board.md describes it."""
