from syritta.controllers import ControllerOption, load_controller
from syritta.options import SettingsOption
from syritta.robot_options import LaserOption, LogOption, RobotOption, TargetOption, finish, parse_point
from syritta.terminal import JsonOption


def command(
    robot: RobotOption,
    laser: LaserOption,
    controller: ControllerOption = "default",
    settings: SettingsOption = None,
    target: TargetOption = None,
    log: LogOption = None,
    json: JsonOption = False,
) -> None:
    """Drive a Pioneer: wait for a moving target, approach it camouflaged, and stop."""
    from syritta.config import load_settings
    from syritta_core.job import Job
    from syritta_onboard import program
    from syritta_onboard.ports import laser_kind

    chosen = load_settings(settings, target_near=parse_point(target))
    job = Job(chosen, load_controller(controller), laser=laser_kind(laser))
    finish(program.run(job, robot, laser, log), json)
