"""Equations 14 and 15 of Rañó and Iglesias, as a model."""

# coefficient, power of d/d0, power of the change in bearing
SPEED = ((0.393, 0, 0), (-0.190, 0, 1), (-0.007, 1, 0), (-0.108, 0, 2), (-0.274, 2, 0), (0.331, 1, 1))
TURN_RATE = (
    (0.486, 0, 0),
    (-0.148, 0, 1),
    (-2.825, 1, 0),
    (4.941, 2, 0),
    (-2.837, 3, 0),
    (2.808, 1, 1),
    (-2.877, 2, 1),
    (0.117, 1, 2),
)


def _output(name: str, unit: str, terms: "tuple[tuple[float, int, int], ...]") -> "dict[str, object]":
    return {
        "name": name,
        "unit": unit,
        "terms": [
            {"coefficient": value, "factors": [["range_ratio", 0]] * ratio + [["bearing_change", 0]] * change}
            for value, ratio, change in terms
        ],
    }


MODEL = {
    "format": "syritta-model",
    "version": 1,
    "sample_period": 0.3,
    # The paper neither gives its training ranges nor clamps, so these never bind.
    "inputs": [
        {"name": "range_ratio", "unit": "", "low": 0.0, "high": 100.0},
        {"name": "bearing_change", "unit": "rad", "low": -4.0, "high": 4.0},
    ],
    "outputs": [_output("speed", "m/s", SPEED), _output("turn_rate", "rad/s", TURN_RATE)],
    "notes": {"source": "Rano and Iglesias, eq. 14 and 15"},
}
