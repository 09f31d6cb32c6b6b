"""`python -m syritta_onboard`: `syritta run` for a PC that has only Python and pyserial."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from syritta_core.errors import InputError
from syritta_core.job import Job
from syritta_core.laws.catalogue import NAMES
from syritta_core.settings import Settings
from syritta_onboard import program, vicon
from syritta_onboard.ports import laser_kind
from syritta_onboard.system import say


def point(text: str) -> tuple[float, float]:
    x, y = text.split(",")
    return float(x), float(y)


def read_json(path: str) -> dict[str, Any]:
    with open(path, encoding="utf-8-sig") as file:
        try:
            values = json.load(file)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} does not hold a JSON object")
    return values


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(
        prog="python -m syritta_onboard", description="Wait for a moving target, approach it and stop."
    )
    options.add_argument("--robot", required=True, metavar="PORT", help="a device or a pyserial URL")
    options.add_argument("--laser", required=True, metavar="PORT", help="likewise, or sim for MobileSim's")
    options.add_argument("--controller", default="default", help=f"a model file, or {', '.join(NAMES)}")
    options.add_argument("--settings", metavar="FILE.json")
    options.add_argument("--target", type=point, metavar="X,Y", help="its rough place: metres ahead, and left")
    options.add_argument("--vicon", metavar="HOST[:PORT]", help="record Vicon's stream, which arrives at this address")
    options.add_argument("--vicon-names", default=vicon.DEFAULT_NAMES, metavar="SHADOWER,TARGET")
    options.add_argument("--log", metavar="FILE", help="a new file in runs/ if left out")
    options.add_argument("--json", action="store_true", help="print how the run ended as one JSON object")
    return options


def job_of(options: argparse.Namespace) -> Job:
    settings = Settings(read_json(options.settings) if options.settings else None)
    if options.target:
        settings = settings.replace(target_near=options.target)
    name = options.controller
    recorded = vicon.plan(options.vicon, options.vicon_names)
    if name.lower() in NAMES:
        return Job(settings, name.lower(), laser=laser_kind(options.laser), vicon=recorded)
    if not os.path.exists(name):
        raise InputError(f"the controller {name!r} is neither a file nor one of {', '.join(NAMES)}")
    model = read_json(name)
    try:
        return Job(settings, model, laser=laser_kind(options.laser), vicon=recorded)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def main(arguments: list[str] | None = None, adapt: Callable[[Job], Job] = lambda job: job) -> int:
    options = parser().parse_args(arguments)
    try:
        result = program.run(adapt(job_of(options)), options.robot, options.laser, options.log, vicon=options.vicon)
    except (InputError, OSError) as error:
        say(f"syritta: {error}")
        return 1
    except KeyboardInterrupt:  # before the run began
        return 1
    if options.json:
        print(json.dumps(result, indent=2))
    return program.conclude(result)


if __name__ == "__main__":
    sys.exit(main())
