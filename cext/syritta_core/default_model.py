"""A polynomial model, written by `syritta export`. Export again instead of editing."""

MODEL = {
    "format": "syritta-model",
    "version": 1,
    "sample_period": 0.3,
    "inputs": [
        {
            "name": "offset",
            "unit": "m",
            "low": -0.3910682564292859,
            "high": 0.3910682564292859,
        },
        {
            "name": "heading",
            "unit": "rad",
            "low": -1.909790945570126,
            "high": 1.909790945570126,
        },
        {
            "name": "side_speed",
            "unit": "m/s",
            "low": -0.28312873771843594,
            "high": 0.28312873771843594,
        },
        {
            "name": "side_acceleration",
            "unit": "m/s^2",
            "low": -0.029695042150001252,
            "high": 0.029695042150001252,
        },
        {
            "name": "line_rate",
            "unit": "rad/s",
            "low": -0.13549262686446373,
            "high": 0.13549262686446373,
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
                    "coefficient": 0.35264885768729426,
                    "factors": [],
                    "err": 0.9675501128808145,
                },
                {
                    "coefficient": -0.7864049942515204,
                    "factors": [["heading", 0], ["heading", 0]],
                    "err": 0.0016891531558261427,
                },
                {
                    "coefficient": 4.773342341717337,
                    "factors": [["heading", 0], ["side_speed", 0]],
                    "err": 0.014629703175439254,
                },
                {
                    "coefficient": -5.869946091218651,
                    "factors": [["side_speed", 0], ["side_speed", 0]],
                    "err": 0.00864220901600783,
                },
                {
                    "coefficient": -6.725413191834106,
                    "factors": [["offset", 0], ["heading", 0]],
                    "err": 0.00037183802643198864,
                },
                {
                    "coefficient": 23.384466271029154,
                    "factors": [["offset", 0], ["side_speed", 0]],
                    "err": 0.0008697743129110005,
                },
                {
                    "coefficient": -3.1314661129116135,
                    "factors": [["heading", 0], ["line_rate", 0]],
                    "err": 0.0002690789562470017,
                },
                {
                    "coefficient": 18.765596237955187,
                    "factors": [["line_rate", 0], ["line_rate", 0]],
                    "err": 0.0026279521820818455,
                },
                {
                    "coefficient": 1.6666366277573204,
                    "factors": [["offset", 0], ["own_turn_rate", 0]],
                    "err": 1.3863405787136915e-05,
                },
                {
                    "coefficient": 0.08869592945416539,
                    "factors": [["own_turn_rate", 0], ["own_turn_rate", 0]],
                    "err": 0.0033363148884532974,
                },
            ],
        },
        {
            "name": "turn_rate",
            "unit": "rad/s",
            "terms": [
                {
                    "coefficient": -0.1262207553178752,
                    "factors": [["own_turn_rate", 0]],
                    "err": 0.09441886256354139,
                },
                {
                    "coefficient": 0.9303643341122025,
                    "factors": [["heading", 0], ["heading", 0], ["heading", 0]],
                    "err": 0.14924681225319988,
                },
                {
                    "coefficient": -1.8090137602997216,
                    "factors": [["heading", 0], ["heading", 0], ["side_speed", 0]],
                    "err": 0.27299145047111883,
                },
                {
                    "coefficient": -38.84687718614339,
                    "factors": [["offset", 0], ["heading", 0], ["side_speed", 0]],
                    "err": 0.106248858555946,
                },
                {
                    "coefficient": -0.2856501739243828,
                    "factors": [
                        ["own_turn_rate", 0],
                        ["own_turn_rate", 0],
                        ["own_turn_rate", 0],
                    ],
                    "err": 0.02937116444283304,
                },
                {
                    "coefficient": -3.612783748206923,
                    "factors": [["heading", 0]],
                    "err": 0.08839825218630885,
                },
                {
                    "coefficient": 10.418341707342655,
                    "factors": [["side_speed", 0]],
                    "err": 0.19142718605490164,
                },
                {
                    "coefficient": 27.06495671885975,
                    "factors": [["offset", 0], ["offset", 0], ["heading", 0]],
                    "err": 0.011039007691930109,
                },
                {
                    "coefficient": -17.93864731239109,
                    "factors": [["offset", 0]],
                    "err": 0.032174195610159634,
                },
                {
                    "coefficient": 2.1014242982995612,
                    "factors": [["line_rate", 0]],
                    "err": 0.018419783031783342,
                },
                {
                    "coefficient": 3.213252545582336,
                    "factors": [["side_acceleration", 0]],
                    "err": 0.0007400062851145433,
                },
                {
                    "coefficient": 0.1199341707165821,
                    "factors": [["heading", 0], ["heading", 0], ["own_turn_rate", 0]],
                    "err": 0.00019926105962095368,
                },
                {
                    "coefficient": 13.94810381226161,
                    "factors": [["offset", 0], ["heading", 0], ["heading", 0]],
                    "err": 0.0034825218117251785,
                },
                {
                    "coefficient": 89.71994727968324,
                    "factors": [["offset", 0], ["offset", 0], ["offset", 0]],
                    "err": 0.00011679108014131821,
                },
                {
                    "coefficient": 1.8393682167584355,
                    "factors": [
                        ["line_rate", 0],
                        ["own_turn_rate", 0],
                        ["own_turn_rate", 0],
                    ],
                    "err": 0.0016326322003677447,
                },
                {
                    "coefficient": 1.202974114602721,
                    "factors": [["heading", 0], ["heading", 0], ["line_rate", 0]],
                    "err": 9.321470130747431e-05,
                },
            ],
        },
    ],
    "notes": {
        "method": "closed loop",
        "teacher": "feedback",
        "scenarios": ["paper", "wide", "wide", "infinity"],
    },
}
