"""A polynomial model, written by `syritta export`. Export again instead of editing."""

MODEL = {
    "format": "syritta-model",
    "version": 1,
    "sample_period": 0.3,
    "inputs": [
        {
            "name": "offset",
            "unit": "m",
            "low": -0.1684421569450457,
            "high": 0.1684421569450457,
        },
        {
            "name": "heading",
            "unit": "rad",
            "low": -1.515830057328332,
            "high": 1.515830057328332,
        },
        {
            "name": "side_speed",
            "unit": "m/s",
            "low": -0.2522297674014194,
            "high": 0.2522297674014194,
        },
        {
            "name": "side_acceleration",
            "unit": "m/s^2",
            "low": -0.04974530457558114,
            "high": 0.04974530457558114,
        },
        {
            "name": "line_rate",
            "unit": "rad/s",
            "low": -0.1502639775161307,
            "high": 0.1502639775161307,
        },
        {
            "name": "own_turn_rate",
            "unit": "rad/s",
            "low": -1.9198621771937625,
            "high": 1.9198621771937625,
        },
    ],
    "outputs": [
        {
            "name": "speed",
            "unit": "m/s",
            "terms": [
                {
                    "coefficient": 0.36646340472025146,
                    "factors": [],
                    "err": 0.9575437530072298,
                },
                {
                    "coefficient": -0.709420976808672,
                    "factors": [["heading", 0], ["heading", 0]],
                    "err": 0.0016788473079951602,
                },
                {
                    "coefficient": 5.112008643886257,
                    "factors": [["heading", 0], ["side_speed", 0]],
                    "err": 0.0321396447554004,
                },
                {
                    "coefficient": -6.5996362212830695,
                    "factors": [["side_speed", 0], ["side_speed", 0]],
                    "err": 0.003346558825106191,
                },
                {
                    "coefficient": 18.150122465813745,
                    "factors": [["offset", 0], ["offset", 0]],
                    "err": 0.0030839716097424514,
                },
                {
                    "coefficient": -0.08808692326018729,
                    "factors": [["heading", 0], ["own_turn_rate", 0]],
                    "err": 0.00029547021243847376,
                },
                {
                    "coefficient": -3.0301949087700395,
                    "factors": [["heading", 0], ["line_rate", 0]],
                    "err": 2.4272717988905312e-08,
                },
                {
                    "coefficient": 13.640489899798531,
                    "factors": [["side_speed", 0], ["line_rate", 0]],
                    "err": 0.0019117300093697443,
                },
            ],
        },
        {
            "name": "turn_rate",
            "unit": "rad/s",
            "terms": [
                {
                    "coefficient": -0.26311140384322357,
                    "factors": [["own_turn_rate", 0]],
                    "err": 0.1774073533413178,
                },
                {
                    "coefficient": 2.367719288233939,
                    "factors": [["heading", 0], ["heading", 0], ["heading", 0]],
                    "err": 0.13900408341167683,
                },
                {
                    "coefficient": -13.603363280495143,
                    "factors": [["heading", 0], ["heading", 0], ["side_speed", 0]],
                    "err": 0.23627044419432616,
                },
                {
                    "coefficient": 28.465903288859398,
                    "factors": [["offset", 0], ["heading", 0], ["heading", 0]],
                    "err": 0.052989846999532915,
                },
                {
                    "coefficient": -9.094387308380554,
                    "factors": [["offset", 0]],
                    "err": 0.016505044365033236,
                },
                {
                    "coefficient": 2.602374356525117,
                    "factors": [["line_rate", 0]],
                    "err": 0.01594886710416542,
                },
                {
                    "coefficient": -3.788363452821862,
                    "factors": [["heading", 0]],
                    "err": 0.11436637847879741,
                },
                {
                    "coefficient": 10.832073649006281,
                    "factors": [["side_speed", 0]],
                    "err": 0.20890864487522168,
                },
                {
                    "coefficient": -0.03540821659292019,
                    "factors": [
                        ["own_turn_rate", 0],
                        ["own_turn_rate", 0],
                        ["own_turn_rate", 0],
                    ],
                    "err": 1.5431533239674197e-06,
                },
                {
                    "coefficient": -196.33208432191606,
                    "factors": [["offset", 0], ["heading", 0], ["side_speed", 0]],
                    "err": 0.02285846542963306,
                },
                {
                    "coefficient": 12.433879983262646,
                    "factors": [["heading", 0], ["side_speed", 0], ["side_speed", 0]],
                    "err": 0.0042310682270407666,
                },
                {
                    "coefficient": -1.2183217066824912,
                    "factors": [
                        ["line_rate", 0],
                        ["own_turn_rate", 0],
                        ["own_turn_rate", 0],
                    ],
                    "err": 0.00037741454767750834,
                },
                {
                    "coefficient": 4.025559869284768,
                    "factors": [["side_acceleration", 0]],
                    "err": 0.0009514430039427636,
                },
                {
                    "coefficient": 14.219779928729334,
                    "factors": [["heading", 0], ["heading", 0], ["line_rate", 0]],
                    "err": 0.005428404029699011,
                },
                {
                    "coefficient": -43.25604440126017,
                    "factors": [["heading", 0], ["side_speed", 0], ["line_rate", 0]],
                    "err": 0.004399356111415001,
                },
                {
                    "coefficient": 38.65058412592688,
                    "factors": [
                        ["side_speed", 0],
                        ["side_speed", 0],
                        ["side_speed", 0],
                    ],
                    "err": 0.0003516427271964935,
                },
            ],
        },
    ],
    "notes": {
        "method": "closed loop",
        "teacher": "feedback",
        "scenarios": [
            "paper",
            "paper-open",
            "wide",
            "wide",
            "infinity",
            "stop-and-go",
            "sluggish",
        ],
    },
}
