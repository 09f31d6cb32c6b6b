"""Many simulated runs at once."""

from syritta.batch.runs import Batch, Run, run_once, simulate
from syritta.batch.workers import workers

__all__ = ["Batch", "Run", "run_once", "simulate", "workers"]
