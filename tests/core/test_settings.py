import json

import pytest

from syritta_core.errors import InputError
from syritta_core.models import RobotModel
from syritta_core.settings import NAMES, Settings


def test_every_setting_is_checked_and_survives_json():
    assert set(NAMES) == set(Settings.__annotations__)
    settings = Settings({"laser_masked_deg": [[80, 70]], "target_near": [1, 2], "target_shape": "Box"})
    assert Settings(json.loads(json.dumps(settings.as_dict()))).as_dict() == settings.as_dict()
    assert (settings.laser_masked_deg, settings.target_shape) == (((70, 80),), "box")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"max_speed": 0.36}, "max_speed must be a number from 0.01 to 0.35"),
        ({"max_speed": float("nan")}, "max_speed"),
        ({"max_speed": True}, "max_speed"),
        ({"max_speed": None}, "max_speed"),
        ({"laser_x": 21}, "laser_x"),
        ({"speed": 1}, "no setting 'speed'"),
        ({"landmarks": "no"}, "true or false"),
        ({"target_near": [1]}, "two numbers"),
        ({"behaviour": "travel"}, "needs a destination"),
    ],
)
def test_a_bad_setting_is_named(values, words):
    with pytest.raises(InputError, match=words):
        Settings(values)


def test_the_model_table_never_falls_back():
    assert RobotModel("P3DX-SH-lms500", Settings()).distance_factor == 1.0
    with pytest.raises(InputError, match="'peoplebot' is not known"):
        RobotModel("peoplebot", Settings())
    chosen = RobotModel("peoplebot", Settings({"robot_model": "p3dx", "distance_factor": 0.424, "laser_x": 0}))
    assert (chosen.distance_factor, chosen.laser_x, chosen.front) == (0.424, 0, 0.21)
