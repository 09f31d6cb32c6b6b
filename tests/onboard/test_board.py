"""The board shell and `syritta flash`, under MicroPython's unix port."""

import shutil
import subprocess
import sys

import pytest

from boards import Board, console, installed
from robot_pc import tool
from support import ROOT, program
from syritta.deployment import board
from syritta.deployment.bundle import Bundle
from syritta.emulator.server import serving
from syritta_core.settings import Settings
from syritta_core.wire import codes
from wiring import SHORT, STOPS, lab_with


@pytest.fixture(scope="module")
def flashed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flashed")
    installed(Bundle("feedback", "feedback", Settings()), folder)
    return folder


@pytest.fixture
def files(flashed, tmp_path):
    return shutil.copytree(flashed, tmp_path / "board")


def moves(lab):
    return [value for _, number, value in lab.robot.commands if number in (codes.VEL, codes.RVEL) and value]


@pytest.mark.parametrize("interpreter", ["micropython", "micropython32"])
def test_a_board_drives_the_emulator_to_arrival_as_its_clock_wraps(interpreter, files):
    lab = lab_with()
    machine = Board(program(interpreter), files, lab)
    assert machine.live().endswith("driving\narrived\n")
    assert "The last run: arrived" in machine.live(seconds=2)
    (run,) = lab.runs
    assert run.score.arrived
    assert run.as_dict()["median_error_deg"] < 0.2


@pytest.mark.parametrize("fault", ["legs", "laser-silent", "stop-button"])
def test_the_guard_stops_a_board_too(fault, files):
    lab = lab_with(f"{fault}@3")
    limit, words = STOPS[fault]
    assert words in Board(program("micropython32"), files, lab).live()
    assert lab.runs[0].stop_delay(fault) <= limit


def test_ctrl_c_stops_the_robot(files):
    lab = lab_with("sigint@3")
    assert "stopped: KeyboardInterrupt" in Board(program("micropython32"), files, lab).live()
    assert lab.so_far().stop_delay("sigint") <= 0.1


def test_a_board_that_hangs_is_reset_stops_the_robot_and_stays_stopped(files):
    lab = lab_with("freeze@3")
    machine = Board(program("micropython32"), files, lab)
    machine.live()
    assert lab.robot.drive.speed > 0
    before = len(moves(lab))
    assert "The last run: stopped: the board hung" in machine.live(seconds=5)
    assert lab.so_far().stop_delay("freeze") < 0.85  # the watchdog, and the imitation's time to boot
    assert (len(moves(lab)), lab.robot.drive.speed) == (before, 0)


def test_the_button_stops_a_run_and_that_press_starts_no_other(files):
    lab = lab_with()
    machine = Board(program("micropython32"), files, lab, presses=[(0.5, 0.7), (7, 11)])
    assert "driving\nstopped: the board's button was pressed" in machine.live()
    assert machine.live(seconds=6).endswith("Press the button to start\n")
    assert (len(lab.runs), moves(lab)) == (1, [])


def test_a_flashed_unix_port_drives_the_emulator_over_pseudo_terminals(syritta, tmp_path):
    micropython, lab = program("micropython"), lab_with(scenario=SHORT)
    (tmp_path / "time.py").write_text(  # a busy test machine must not count as a slow board
        "def ticks_us(): return 0\ndef ticks_diff(a, b): return 0\n"
    )
    with serving(lab) as ports:
        with console(micropython, tmp_path, imitate=False) as port:
            result = syritta("flash", "feedback", port, "--robot", ports["robot"], "--laser", ports["laser"], "--json")
        assert result.json["identical"]
        (tmp_path / "time.py").unlink()
        done = subprocess.run([micropython, "main.py"], cwd=tmp_path, input="run\n", capture_output=True, text=True)
    assert done.stdout.endswith("arrived\n"), done.stdout + done.stderr
    assert lab.runs[0].score.arrived


def test_flashing_keeps_the_owners_files_and_one_release(syritta, tmp_path):
    (tmp_path / "main.py").write_text("print('mine')")
    (tmp_path / "syritta-release-cut-short/syritta_core").mkdir(parents=True)
    with console(program("micropython"), tmp_path) as port:
        result = syritta("flash", "default", port, "--laser", "2:17,18", "--button", "X1", "--json").json
    assert (tmp_path / result["set_aside"]).read_text() == "print('mine')"
    assert {path.name for path in tmp_path.iterdir()} == {
        "main.py",
        "before-syritta-main.py",
        f"syritta-release-{result['release']}",
    }
    assert result["release"] in (tmp_path / "main.py").read_text()


@pytest.mark.parametrize(
    ("heap", "slowness", "laser", "words"),
    [("100K", 0, 2, "too little memory"), ("2M", 60_000, 2, "too slow"), ("2M", 0, 7, "wiring of the laser")],
)
def test_an_unfit_board_is_left_as_it_was(heap, slowness, laser, words, files):
    before = {path.name: path.is_dir() or path.read_text() for path in files.iterdir()}
    wiring = {"robot": [1], "laser": [laser], "button": None}
    folder = board.lay_out(Bundle("default", "default", Settings()), wiring, files)
    script = f"from syritta_onboard.board import installer; installer.install({folder.name!r})"
    environment = {"MICROPYPATH": f"{folder}:{ROOT / 'tests/imitation_board'}", "LOOK_US": str(slowness)}
    command = [program("micropython32"), "-X", f"heapsize={heap}", "-c", script]
    assert words in subprocess.run(command, cwd=files, env=environment, capture_output=True, text=True).stdout
    assert {path.name: path.is_dir() or path.read_text() for path in files.iterdir()} == before


def test_mistakes_are_named(syritta, tmp_path):
    missing = syritta("flash", "default", tmp_path / "no-board")
    assert (missing.code, "failed to access" in missing.err) == (1, True)
    for options in (["--robot", "one"], ["--robot", "2"], ["--laser", "/dev/ttyUSB0"], ["--laser", "2:17"]):
        assert syritta("flash", "default", tmp_path / "no-board", *options).code == 2


@pytest.mark.parametrize("port", ["rp2", "unix"])
def test_all_that_goes_to_a_board_type_checks_against_micropython_stubs(port, tmp_path):
    """rp2 stands for the boards. The unix port has no UART or watchdog, but it alone has termios."""
    program("mypy")
    stubs = tool("stubs") / port
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = true\nno_site_packages = true\nexplicit_package_bases = true\n"
        "follow_imports = silent\nfollow_imports_for_stubs = true\n"
        f"custom_typeshed_dir = {stubs}\nmypy_path = {stubs}:{ROOT}/cext:{ROOT}/firmware\n"
    )
    shell = {name for name in board.modules() if name.startswith("syritta_onboard.board.")}
    adapter = {"syritta_onboard.board.unix"}
    names = board.modules().keys() - (adapter if port == "rp2" else shell - adapter)
    assert {"syritta_core.session", "syritta_onboard.loop"} < names
    command = [sys.executable, "-m", "mypy", *(word for name in names for word in ("-m", name))]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
