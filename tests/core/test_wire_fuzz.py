"""Run these against a build with SYRITTA_CHECKED=1 too, where a stray index raises."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syritta_core.constants import CLEAR
from syritta_core.models import RobotModel
from syritta_core.readings import Scan, Status
from syritta_core.settings import Settings
from syritta_core.wire import codes, lms, p2os, robot_config
from wiring import TamperedRig, drive, lab_with, robot_commands

pieces = st.lists(
    st.one_of(
        st.binary(max_size=300),
        st.sampled_from([b"\xfa\xfb", b"\xfa\xfb\xff", b"\x02\x80", b"\x02\x80\x28\x03", b"\x02\x80" * 900]),
        st.binary(min_size=1, max_size=253).map(p2os.packet),
        st.binary(min_size=1, max_size=808).map(lambda body: lms.telegram(body, 0x80)),
    ),
    max_size=12,
)


@given(pieces, st.integers(1, 3000))
def test_the_framers_find_a_good_packet_after_anything(noise, size):
    body = bytes(range(40))
    for framer, packet in [(p2os.PacketFramer(), p2os.packet(body)), (lms.TelegramFramer(), lms.telegram(body, 0x80))]:
        stream, last = b"".join(noise) + packet + packet, None
        for first in range(0, len(stream), size):
            framer.push(stream[first : first + size])
            while framer.next():
                last = framer.packet()
        assert last == body


@given(st.binary(min_size=1, max_size=253), st.integers(2, 1024))
def test_any_intact_packet_decodes_or_is_refused(body, capacity):
    framer, status, scan = p2os.PacketFramer(), Status(), Scan(capacity)
    framer.push(p2os.packet(body))
    assert framer.next()
    p2os.StatusDecoder(RobotModel("p3at", Settings())).decode(framer, status)
    p2os.SimulatedScanDecoder().decode(framer, scan)
    assert math.isfinite(status.x + status.y + status.heading + status.speed + status.turn_rate)
    assert scan.count <= capacity
    assert all(str(value).isprintable() for value in robot_config.parse(robot_config.CONFIGURATION, body).values())


@given(st.randoms(use_true_random=True), st.sampled_from([*codes.RANGE_MASKS]), st.sampled_from([100, 181, 1024]))
def test_any_intact_scan_decodes_or_is_refused(rng, mode, capacity):
    word = rng.choice([181, rng.randrange(1024)]) | rng.randrange(64) << 10
    body = b"\xb0" + word.to_bytes(2, "little") + rng.randbytes(rng.choice([363, 365, rng.randrange(800)]))
    framer, scan = lms.TelegramFramer(), Scan(capacity)
    framer.push(lms.telegram(body, 0x80))
    assert framer.next()
    assert scan.count == 181 if lms.ScanDecoder(mode, 180, 100).decode(framer, scan) else scan.count == 0
    assert all(0 <= value <= CLEAR for value in scan.ranges)


@pytest.mark.parametrize("seed", range(120))
def test_no_byte_stream_yields_a_command_beyond_the_limits(seed):
    """From some moment of a real exchange on, packets are forged: changed, with a checksum that fits."""
    rng = random.Random(seed)
    onset, share = rng.uniform(0, 8e6), rng.choice([0.02, 0.2, 1])

    def forge(device, data, now):
        body = bytearray(data[3 + device : -2])
        if now < onset or rng.random() > share or not body:
            return data
        for _ in range(rng.choice([1, 3, len(body)])):
            body[rng.randrange(len(body))] = rng.choice([0, 0x7F, 0x80, 0xFF, rng.randrange(256)])
        forged = lms.telegram(bytes(body[:800]), 0x80) if device else p2os.packet(bytes(body[:250]))
        return rng.choice([forged, forged, forged * 5, forged + rng.randbytes(40)])

    lab = lab_with(seed=seed)
    controller = rng.choice(["feedback", "default", "published", "pursuit"])
    trial = drive(lab, TamperedRig(lab, forge), controller=controller, max_speed=0.3, wait_limit=10, time_limit=15)
    assert "raised" not in trial.summary["message"]
    commands = robot_commands(trial.log)
    assert all(0 <= value <= 300 for _, number, value in commands if number == codes.VEL)
    assert all(abs(value) <= 100 for _, number, value in commands if number == codes.RVEL)
    if trial.log.decisions:
        assert [number for _, number, _ in commands[-3:]] == [codes.STOP, codes.ENABLE, codes.CLOSE]
