import math
from typing import Annotated

import typer

from syritta.options import SettingsOption
from syritta.robot_options import LogOption, RobotOption, finish
from syritta.terminal import JsonOption


def command(
    robot: RobotOption,
    speed: Annotated[float, typer.Option(min=0.01, max=0.35, help="In m/s.")] = 0.2,
    turn_rate: Annotated[float, typer.Option(min=-1, max=1, help="In rad/s, to the left. 0 is a line.")] = 0.0,
    distance: Annotated[float, typer.Option(min=0.05, max=100, help="In metres along the path.")] = 2.0,
    settings: SettingsOption = None,
    log: LogOption = None,
    json: JsonOption = False,
) -> None:
    """Drive a second Pioneer as the target, along a line or an arc. It has no laser: keep its path clear."""
    from syritta.config import load_settings
    from syritta_core.job import course_job
    from syritta_onboard import program

    if math.isnan(speed + turn_rate + distance):
        raise typer.BadParameter("--speed, --turn-rate and --distance must be numbers")
    finish(program.run(course_job(load_settings(settings), speed, turn_rate, distance), robot, None, log), json)
