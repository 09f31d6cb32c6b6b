"""The perception experiment of the thesis's chapter 8. Only `window`, `scene` and `screens` need pygame."""

STRATEGIES = ("network", "exact", "homing", "straight")
