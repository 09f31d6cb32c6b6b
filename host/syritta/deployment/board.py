"""`syritta flash`: the core as MicroPython bytecode, copied to a board and tested there."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from syritta.deployment.bundle import Bundle, package_folder, release_name
from syritta.terminal import remark
from syritta_core.errors import InputError
from syritta_onboard.board import installer

Wiring = dict[str, Any]  # robot, laser and button, as the release's manifest holds them
ANSWER_LIMIT = 30  # seconds
WORK_LIMIT = 900
MAIN = '''"""Written by `syritta flash`."""

import sys

sys.path.insert(0, "{folder}")
{adapter}from syritta_onboard.board import program

program.main("{folder}")
'''
UNIX_ADAPTER = 'from syritta_onboard.board import unix\n\nsys.modules["machine"] = unix\n'


def board_sources() -> list[Path]:
    """The board shell, and whatever it imports of the onboard package."""
    package = package_folder("syritta_onboard")
    found = [package / "__init__.py", *sorted((package / "board").glob("*.py"))]
    for source in found:
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(package.name):
                module = package.parent.joinpath(*str(node.module).split("."))
                paths = [path.with_suffix(".py") for path in (module, *(module / name.name for name in node.names))]
                found += [path for path in paths if path.exists() and path not in found]
    return found


def lay_out(bundle: Bundle, wiring: Wiring, parent: Path) -> Path:
    """A release for a board, in a new folder under `parent`. Its main.py belongs beside that folder."""
    import mpy_cross

    name = release_name()
    folder = parent / f"{installer.PREFIX}{name}"
    bundle.lay_out(folder)
    for header in folder.rglob("*.h"):
        header.unlink()
    sources = {path.relative_to(folder): path for path in folder.rglob("*.py")}
    sources |= {path.relative_to(package_folder("syritta_onboard").parent): path for path in board_sources()}
    for relative, source in sources.items():
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        output = folder / relative.with_suffix(".mpy")
        process = mpy_cross.run("-s", relative.name, "-o", output, source, stderr=subprocess.PIPE, text=True)
        complaint = process.communicate()[1]
        if process.returncode:
            raise InputError(f"mpy-cross cannot compile {relative}: {complaint.strip()}")
        (folder / relative).unlink(missing_ok=True)
    adapter = UNIX_ADAPTER if isinstance(wiring["robot"][0], str) else ""
    (folder / installer.MAIN).write_text(MAIN.format(folder=folder.name, adapter=adapter), encoding="utf-8")
    bundle.seal(folder, name, **wiring)
    return folder


def flash(bundle: Bundle, wiring: Wiring, port: str) -> dict[str, Any]:
    """The self-test's result. The board is switched over only if that passed."""
    import mpremote  # noqa: F401  (so that its absence is told before any work is done)

    with TemporaryDirectory() as scratch:
        folder = lay_out(bundle, wiring, Path(scratch))
        _mpremote(port, ANSWER_LIMIT, "run", installer.__file__, "+", "exec", "tidy()")
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        remark(f"Copying {size / 1000:.0f} kB")
        _mpremote(port, WORK_LIMIT, "cp", "-r", str(folder), ":")
    remark("Running the self-test on the board")
    output = _mpremote(port, WORK_LIMIT, "run", installer.__file__, "+", "exec", f"install({folder.name!r})")
    result: dict[str, Any] = json.loads(output.splitlines()[-1])
    if problem := result.pop("problem"):
        raise InputError(f"{problem}. What was on the board is unchanged")
    _mpremote(
        port, ANSWER_LIMIT, "exec", "--no-follow", "import machine; hasattr(machine, 'reset') and machine.reset()"
    )
    return {"release": folder.name.removeprefix(installer.PREFIX), "size_bytes": size, **result}


def parse_uart(text: str) -> list[int | str]:
    """NUMBER, NUMBER:TX,RX or a pseudo-terminal."""
    if re.fullmatch(r"/dev/pts/\d+", text):
        return [text]
    match = re.fullmatch(r"(\d{1,2})(?::\s*(\w+)\s*,\s*(\w+))?", text.strip(), re.ASCII)
    if not match:
        raise ValueError(f"{text!r} is not a UART's number, or that with its pins as in 1:17,18 (TX first)")
    return [parse_pin(part) for part in match.groups() if part]


def parse_pin(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _mpremote(port: str, limit: float, *arguments: str) -> str:
    """`resume` spares a soft reset, which the unix port does not survive."""
    command = [sys.executable, "-Pm", "mpremote", "connect", f"port:{port}", "resume", *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=limit
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"no MicroPython answers on {port}. Check the port, and press the board's reset") from None
    if done.returncode:
        reason = (done.stderr.strip() or done.stdout.strip() or "no reason given").splitlines()[-1]
        raise InputError(f"cannot flash the board on {port}: {reason.removeprefix('mpremote: ')}")
    return done.stdout
