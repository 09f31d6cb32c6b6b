"""What a release's launcher can do. Each command answers with one JSON object, but for a run at the keyboard."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from syritta_core.errors import InputError
from syritta_onboard.installation import survey, tether
from syritta_onboard.installation.shelf import Shelf
from syritta_onboard.release import SELF_TEST, Release, digest

if TYPE_CHECKING:
    from syritta_core.job import Job
    from syritta_core.settings import Settings

Answer = dict[str, Any]


class Commands:
    """Each imports the core only if it needs it: `install` comes before the core is compiled."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self._shelf = Shelf(folder)
        self._release = Release(str(folder))
        self._options = options
        self._robot: str = options.robot or self._release.facts["robot"]
        self._laser: str = options.laser or self._release.facts["laser"]

    def install(self) -> Answer:
        with self._shelf.locked():
            return self._shelf.install()

    def activate(self) -> Answer:
        with self._shelf.locked():
            return self._shelf.activate()

    def selftest(self) -> Answer:
        from syritta_onboard.selftest import SelfTest

        return SelfTest(f"{self._release.folder}/{SELF_TEST}", self._release.controller()).result()

    def status(self) -> Answer:
        python = survey.survey()
        damaged = self._release.damaged()
        earlier = [Release(str(folder)).facts for folder in self._shelf.history()[1:]]
        return {
            **{key: value for key, value in self._release.facts.items() if key != "compile"},
            **{key: python[key] for key in ("python", "python_version", "bits")},
            "compiled": not damaged and _is_compiled(),
            "damaged": damaged,
            "earlier": [{key: facts[key] for key in ("release", "model")} for facts in earlier],
            "logs": len(self._logs()),
        }

    def logs(self) -> Answer:
        with self._shelf.locked():
            return {path.name: digest(str(path)) for path in self._logs() if self._options.log in (None, path.name)}

    def doctor(self) -> Answer:
        from syritta_onboard import checkup

        with self._shelf.locked():
            if self._options.search:
                return checkup.search(self._settings())
            return checkup.examine(self._settings(), self._robot, self._laser)

    def run(self) -> Answer:
        self._shelf.refuse_damage()
        from syritta_core.job import Job
        from syritta_onboard import vicon
        from syritta_onboard.ports import laser_kind

        options, settings = self._options, self._settings()
        if options.target:
            settings = settings.replace(target_near=options.target)
        recorded = vicon.plan(options.vicon, options.vicon_names or vicon.DEFAULT_NAMES)
        job = Job(settings, self._release.controller(), laser=laser_kind(self._laser), vicon=recorded)
        return self._drive(job, self._laser)

    def target(self) -> Answer:
        self._shelf.refuse_damage()
        from syritta_core.job import course_job

        return self._drive(course_job(self._settings(), *self._options.course), None)

    def _drive(self, job: Job, laser: str | None) -> Answer:
        from syritta_onboard import program

        with self._shelf.locked():
            os.chdir(self._shelf.home)
            if self._options.remote:
                tether.hold(sys.stdin.fileno())
            result = program.run(job, self._robot, laser, vicon=self._options.vicon)
        if not self._options.remote:
            sys.exit(program.conclude({**result, "log": self._shelf.home / str(result["log"])}))
        return result

    def _settings(self) -> Settings:
        from syritta_core.settings import Settings

        return Settings(self._release.facts["settings"])

    def _logs(self) -> list[Path]:
        return [path for path in sorted(self._shelf.home.glob("runs/*")) if path.is_file() and path.stat().st_size]


def _is_compiled() -> bool:
    from syritta_core import session

    return not str(session.__file__).endswith(".py")


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def main(folder: str) -> None:
    parser = argparse.ArgumentParser(prog="syritta", description="The controller that `syritta deploy` installed.")
    parser.add_argument("command", choices=[name for name in vars(Commands) if not name.startswith("_")])
    parser.add_argument("--robot", metavar="PORT", help="in place of the installed one")
    parser.add_argument("--laser", metavar="PORT", help="likewise")
    parser.add_argument("--target", type=_numbers, metavar="X,Y", help="run: the target's rough place")
    parser.add_argument("--vicon", metavar="HOST[:PORT]", help="run: record Vicon's stream, sent to this address")
    parser.add_argument("--vicon-names", metavar="SHADOWER,TARGET")
    parser.add_argument("--course", type=_numbers, default=[0.2, 0, 2], help="target: SPEED,TURN_RATE,DISTANCE")
    parser.add_argument("--log", metavar="NAME", help="logs: only this one")
    parser.add_argument("--search", action="store_true", help="doctor: try every serial port")
    parser.add_argument("--remote", action="store_true", help="for `syritta deploy`: always JSON, and a tethered run")
    options = parser.parse_args()
    try:
        answer = getattr(Commands(Path(folder).resolve(), options), options.command)()
    except (InputError, OSError, KeyboardInterrupt) as error:
        answer = {"error": str(error) or "interrupted"}
        if not options.remote:
            sys.exit(f"syritta: {answer['error']}")
    print(json.dumps(answer, indent=2))
