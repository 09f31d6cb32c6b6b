import math
import os
import signal

import numpy as np
import pytest

from syritta_core.constants import CLEAR, UNKNOWN
from syritta_core.job import Job, course_job
from syritta_core.readings import Status
from syritta_core.session import Session
from syritta_core.wire.codes import ROBOT
from syritta_onboard.ports import laser_kind
from syritta_onboard.program import drive
from syritta_onboard.replay import Replay
from syritta_onboard.runlog import read_log
from wiring import wait_until


def test_both_devices_stream_sound_data_with_the_wheels_still(hardware):
    session = Session(Job(hardware.settings, laser=laser_kind(hardware.laser)))
    reports, scans = [], []
    session.listener = lambda reading, _: (reports if isinstance(reading, Status) else scans).append(reading.time)
    result = drive(session, hardware.ports)
    assert result["message"] == ""
    assert result["corrupt_packets"] <= 2

    robot, status, scan = session.devices()["robot"], session.status, session.scan
    assert np.median(np.diff(reports)) == pytest.approx(1000 * robot["cycle_ms"], rel=0.1)
    assert np.median(np.diff(scans)) == pytest.approx(103_000, rel=0.1)
    assert robot["deceleration"] >= 1000 * session.robot_dialogue.settings.deceleration
    assert status.battery >= hardware.settings.min_battery
    assert (status.x, status.y, status.speed) == (0, 0, 0)
    assert scan.count == 181
    assert sum(UNKNOWN < value < CLEAR for value in scan.ranges[:181]) > 45


def test_it_drives_a_quarter_circle_and_the_log_replays(wheels, tmp_path):
    """Check by eye that it did turn left through a right angle: that proves the heading's unit."""
    session = Session(course_job(wheels.settings, 0.2, 0.5, 0.2 * math.pi))
    assert drive(session, {ROBOT: wheels.ports[ROBOT]}, str(tmp_path / "log"))["outcome"] == "arrived"
    status = session.status
    assert (status.x, status.y) == pytest.approx((0.4, 0.4), abs=0.1)
    assert math.degrees(status.heading) == pytest.approx(90, abs=15)
    assert Replay(read_log(tmp_path / "log")).differences == []


def test_a_signal_brings_it_to_rest_within_the_planned_distance(wheels):
    session = Session(course_job(wheels.settings, 0.3, 0.0, 1.0))
    signalled_at = []

    def interrupt(status, _):
        if status.speed > 0.25 and not signalled_at:
            signalled_at.append(status.x)
            os.kill(os.getpid(), signal.SIGINT)

    session.listener = interrupt
    assert drive(session, {ROBOT: wheels.ports[ROBOT]})["signal"] == "SIGINT"
    assert session.status.speed == 0
    assert session.status.x - signalled_at[0] < 0.3


def test_it_shadows_a_moving_target_to_arrival(wheels, tmp_path):
    """On a real robot, set a target moving across its view, about 2 m ahead, within a minute."""
    if wheels.laser == "sim":
        pytest.skip("nothing moves in a simulator with one robot")
    job = Job(wheels.settings.replace(wait_limit=60), "feedback")
    assert drive(Session(job), wheels.ports, str(tmp_path / "log"))["outcome"] == "arrived"
    assert Replay(read_log(tmp_path / "log")).differences == []
    if wheels.lab:
        wait_until(lambda: wheels.lab.runs)
        assert wheels.lab.runs[0].score.arrived
        assert not wheels.lab.runs[0].score.moving_contact
