"""These tests run against the emulator, or against real devices given --robot and --laser."""

from types import SimpleNamespace

import pytest

from syritta.emulator.server import serving
from syritta_core.settings import Settings
from syritta_onboard.ports import open_ports
from wiring import SHORT, lab_with


@pytest.fixture(scope="session")
def real_ports(pytestconfig):
    robot, laser = pytestconfig.getoption("--robot"), pytestconfig.getoption("--laser")
    if bool(robot) != bool(laser):
        pytest.exit("give both --robot and --laser, or neither", 2)
    if not robot:
        yield None
        return
    with open_ports(None, laser) as scanner:  # held throughout: closing its port may switch it off
        yield robot, laser, scanner


@pytest.fixture
def hardware(real_ports):
    """`ports` are open. `lab` is None unless the devices are emulated."""
    if real_ports:
        robot, laser, scanner = real_ports
        with open_ports(robot, None) as ports:
            yield SimpleNamespace(ports={**ports, **scanner}, laser=laser, settings=Settings(), lab=None)
        return
    lab = lab_with(scenario=SHORT)
    with serving(lab) as names, open_ports(names["robot"], names["laser"]) as ports:
        yield SimpleNamespace(ports=ports, laser=names["laser"], settings=SHORT.settings, lab=lab)


@pytest.fixture
def wheels(real_ports, pytestconfig, request):
    if real_ports and not pytestconfig.getoption("--move-wheels"):
        pytest.skip("this moves a real robot: clear 2 m around it and add --move-wheels")
    return request.getfixturevalue("hardware")
