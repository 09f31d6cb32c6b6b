"""What a session is to do. It travels as JSON: to the robot, and at the head of the run log."""

from syritta_core.errors import InputError
from syritta_core.laws import catalogue
from syritta_core.laws.course import Course
from syritta_core.laws.law import Law
from syritta_core.settings import Settings
from syritta_core.wire.codes import NO_LASER, SERIAL_LASER, SIMULATED_LASER


class Job:
    """Shadow with a `controller`, or drive a `course` (speed, turn rate, distance).

    With neither, the devices are only listened to and the motors stay off; only then may `robot` be false.
    """

    def __init__(
        self,
        settings: Settings,
        controller: object = None,
        course: "tuple[float, float, float] | None" = None,
        laser: str = SERIAL_LASER,
        robot: bool = True,
    ) -> None:
        self.settings = settings
        self.controller = controller
        self.course = course
        self.laser = laser
        self.robot = robot
        if laser not in (SERIAL_LASER, SIMULATED_LASER, NO_LASER):
            raise InputError(f"there is no kind of laser called {laser!r}")
        self.drives = self.law(settings) is not None  # a broken model is refused before any port is opened

    def law(self, settings: Settings) -> "Law | None":
        if self.course is not None:
            return Course(*self.course)
        return None if self.controller is None else catalogue.make_law(self.controller, settings)

    def as_dict(self) -> "dict[str, object]":
        """A built-in polynomial is written out too, since a later build may hold another."""
        name = self.controller if isinstance(self.controller, str) else None
        return {
            "settings": self.settings.as_dict(),
            "controller": name,
            "model": catalogue.MODELS.get(name) if name else self.controller,
            "course": self.course,
            "laser": self.laser,
        }


def course_job(settings: Settings, speed: float, turn_rate: float, distance: float) -> Job:
    """For the target robot. The run's limits are set a little beyond what the course needs."""
    if not 0 < speed <= settings.max_speed:
        raise InputError(f"the speed must be above 0 and at most max_speed, {settings.max_speed} m/s")
    limits = settings.replace(time_limit=min(1.2 * distance / speed + 5, 7200), distance_limit=distance + 0.5)
    return Job(limits, course=(speed, turn_rate, distance), laser=NO_LASER)


def job_from_dict(values: "dict[str, object]") -> Job:
    settings, course = values.get("settings"), values.get("course")
    if not isinstance(settings, dict):
        raise InputError("the settings are missing")
    if course is not None:
        if not isinstance(course, (list, tuple)) or [type(part) in (int, float) for part in course] != [True] * 3:
            raise InputError("a course is three numbers: speed, turn rate and distance")
        course = (course[0], course[1], course[2])
    controller = values.get("model") or values.get("controller")
    return Job(Settings(settings), controller, course, str(values.get("laser")))
