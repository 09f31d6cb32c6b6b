"""What the tracker knows about the target."""

SEARCHING = 0
AMBIGUOUS = 1  # several things could be the target
LOCKED = 2  # stays so while the target is out of sight: see target_time
