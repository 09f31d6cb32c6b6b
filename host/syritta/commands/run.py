from syritta.controllers import ControllerOption, load_controller
from syritta.options import SettingsOption
from syritta.robot_options import (
    VICON_NAMES,
    LaserOption,
    LogOption,
    RobotOption,
    TargetOption,
    ViconNamesOption,
    ViconOption,
    finish,
    parse_point,
)
from syritta.terminal import JsonOption


def command(
    robot: RobotOption,
    laser: LaserOption,
    controller: ControllerOption = "default",
    settings: SettingsOption = None,
    target: TargetOption = None,
    log: LogOption = None,
    vicon: ViconOption = None,
    vicon_names: ViconNamesOption = VICON_NAMES,
    json: JsonOption = False,
) -> None:
    """Drive a Pioneer: wait for a moving target, approach it camouflaged, and stop."""
    from syritta.config import load_settings
    from syritta_core.job import Job
    from syritta_onboard import program
    from syritta_onboard.ports import laser_kind
    from syritta_onboard.vicon import plan

    chosen = load_settings(settings, target_near=parse_point(target))
    job = Job(chosen, load_controller(controller), laser=laser_kind(laser), vicon=plan(vicon, vicon_names))
    finish(program.run(job, robot, laser, log, vicon=vicon), json)
