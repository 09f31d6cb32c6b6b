"""Tests a recorded pursuit for motion camouflage. docs/analyze.md gives the method."""

from syritta.analysis.pursuit import analyze
from syritta.analysis.results import Analysis, Region, Stretch
from syritta.analysis.verdict import Verdict

__all__ = ["Analysis", "Region", "Stretch", "Verdict", "analyze"]
