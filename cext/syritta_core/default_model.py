"""A polynomial model, written by `syritta export`. Export again instead of editing."""

MODEL = {
    "format": "syritta-model",
    "version": 1,
    "sample_period": 0.3,
    "inputs": [
        {"name": "range_ratio", "unit": "", "low": 0.0, "high": 1.0},
        {"name": "bearing_change", "unit": "rad", "low": -1.57, "high": 1.57},
    ],
    "outputs": [
        {
            "name": "speed",
            "unit": "m/s",
            "terms": [
                {"coefficient": 0.393, "factors": []},
                {"coefficient": -0.19, "factors": [["bearing_change", 0]]},
                {"coefficient": -0.007, "factors": [["range_ratio", 0]]},
                {
                    "coefficient": -0.108,
                    "factors": [["bearing_change", 0], ["bearing_change", 0]],
                },
                {
                    "coefficient": -0.274,
                    "factors": [["range_ratio", 0], ["range_ratio", 0]],
                },
                {
                    "coefficient": 0.331,
                    "factors": [["range_ratio", 0], ["bearing_change", 0]],
                },
            ],
        },
        {
            "name": "turn_rate",
            "unit": "rad/s",
            "terms": [
                {"coefficient": 0.486, "factors": []},
                {"coefficient": -0.148, "factors": [["bearing_change", 0]]},
                {"coefficient": -2.825, "factors": [["range_ratio", 0]]},
                {
                    "coefficient": 4.941,
                    "factors": [["range_ratio", 0], ["range_ratio", 0]],
                },
                {
                    "coefficient": -2.837,
                    "factors": [
                        ["range_ratio", 0],
                        ["range_ratio", 0],
                        ["range_ratio", 0],
                    ],
                },
                {
                    "coefficient": 2.808,
                    "factors": [["range_ratio", 0], ["bearing_change", 0]],
                },
                {
                    "coefficient": -2.877,
                    "factors": [
                        ["range_ratio", 0],
                        ["range_ratio", 0],
                        ["bearing_change", 0],
                    ],
                },
                {
                    "coefficient": 0.117,
                    "factors": [
                        ["range_ratio", 0],
                        ["bearing_change", 0],
                        ["bearing_change", 0],
                    ],
                },
            ],
        },
    ],
    "notes": {"source": "Rañó and Iglesias, eq. 14 and 15"},
}
