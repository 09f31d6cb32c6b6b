import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syritta_core import geometry
from syritta_core.motion import Motion
from syritta_core.settings import Settings

FACTORY = Settings({"acceleration": 0.3, "deceleration": 0.3, "turn_acceleration_deg": 100})


def test_a_factory_pioneer_stops_in_204_mm():
    motion = Motion(FACTORY)
    motion.place(0, 0, 0, 0.35, 0)
    motion.advance(2.0)
    assert (motion.x, motion.speed) == (pytest.approx(0.204, abs=5e-4), 0)


@pytest.mark.parametrize("turn", [1e-9, 1e-5, 0.3, -2.0])
def test_arcs_follow_the_papers_equations(turn):
    motion = Motion(FACTORY)
    motion.follow_arc(1.0, turn)
    assert motion.x == pytest.approx(math.sin(turn) / turn, abs=1e-12)
    assert motion.y == pytest.approx(2 * math.sin(turn / 2) ** 2 / turn, abs=1e-12)


@given(st.floats(-0.35, 0.35), st.floats(-0.35, 0.35), st.floats(0.01, 2))
def test_one_long_step_equals_many_short_ones(speed, wanted, seconds):
    long, short = Motion(Settings()), Motion(Settings())
    for motion in (long, short):
        motion.place(0, 0, 0, speed, 0)
        motion.command(wanted, 0)
    long.advance(seconds)
    for _ in range(50):
        short.advance(seconds / 50)
    assert (long.x, long.speed) == pytest.approx((short.x, short.speed), abs=1e-9)


@given(st.floats(-100, 100))
def test_wrap_keeps_the_direction(angle):
    wrapped = geometry.wrap(angle)
    assert abs(wrapped) <= math.pi + 1e-12
    assert (math.sin(wrapped), math.cos(wrapped)) == pytest.approx((math.sin(angle), math.cos(angle)), abs=1e-9)
