"""The inputs that a polynomial controller may use. `Situation.derive` fills them in, in this order."""

# name, unit, and its sign in a mirrored run
SIGNALS = (
    ("range_ratio", "", 1),  # distance to the target over the first distance
    ("bearing_change", "rad", -1),  # the target's bearing less its first bearing
    ("offset", "m", -1),  # to the left of the constraint line
    ("heading", "rad", -1),  # from the line's direction
    ("side_speed", "m/s", -1),  # of the line, where the shadower is
    ("side_acceleration", "m/s^2", -1),  # of that point of the line
    ("line_rate", "rad/s", -1),  # the line's turn rate
    ("gap", "m", 1),  # to the target, along the line
    ("own_speed", "m/s", 1),
    ("own_turn_rate", "rad/s", -1),
    # These use the direction of the target in single scans, and odometry, but never its range.
    ("bearing", "rad", -1),  # of the target from the heading
    ("miss", "m", -1),  # of the sight line, drawn backwards, to the left of the focal point
    ("sight_rate", "rad/s", -1),  # the sight line's turn rate
    ("travelled", "m", 1),  # straight distance from the focal point
)
NAMES = tuple(signal[0] for signal in SIGNALS)
OUTPUTS = (("speed", "m/s", 1), ("turn_rate", "rad/s", -1))

RANGE_RATIO, BEARING_CHANGE, OFFSET, HEADING, SIDE_SPEED, SIDE_ACCELERATION, LINE_RATE = range(7)
GAP, OWN_SPEED, OWN_TURN_RATE, BEARING, MISS, SIGHT_RATE, TRAVELLED = range(7, 14)

INPUT_SETS = {
    "paper": ("range_ratio", "bearing_change"),
    "line": ("offset", "heading", "side_speed", "side_acceleration", "line_rate", "own_turn_rate"),
    "bearing": ("bearing", "miss", "sight_rate", "travelled", "own_turn_rate"),
}
