from typing import Annotated

import typer

from syritta.options import SettingsOption
from syritta.terminal import JsonOption, print_json

PortOption = Annotated[
    str | None, typer.Option(metavar="PORT", help="With neither port given, every serial port is tried.")
]
LINES = {
    "subtype": "model: {}",
    "type": "model: {}",
    "name": "name: {}",
    "firmware": "firmware: {}",
    "battery_v": "battery: {:.1f} V",
    "watchdog_ms": "watchdog: {} ms",
    "measuring_mode": "measuring mode: {}",
    "beams": "beams: {}",
    "baud": "line: {} baud",
    "rate_hz": "rate: {:.1f} Hz",
    "age_s": "age on arrival: {:.3f} s",
    "corrupt_packets": "corrupt packets: {}",
}


def command(
    robot: PortOption = None,
    laser: PortOption = None,
    settings: SettingsOption = None,
    json: JsonOption = False,
) -> None:
    """Find the robot and the scanner, and report on them without moving a wheel."""
    from syritta.config import load_settings
    from syritta_onboard.checkup import examine, search

    chosen = load_settings(settings)
    reports = examine(chosen, robot, laser) if robot or laser else search(chosen)
    healthy = not any(report["problems"] for report in reports.values())
    if json:
        print_json({"healthy": healthy, **reports})
    else:
        for role, report in reports.items():
            print(f"{role}: {report['port'] or 'none'}")
            lines = [form.format(report[key]) for key, form in LINES.items() if key in report and report["answers"]]
            for line in lines + [f"PROBLEM: {problem}" for problem in report["problems"]]:
                print(f"  {line}")
        print("All is well." if healthy else "Not ready to run.")
    raise typer.Exit(0 if healthy else 1)
