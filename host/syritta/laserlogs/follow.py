"""The onboard perception, fed from a recorded log."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from syritta.laserlogs.log import Floats, LaserLog, compose, relative
from syritta_core.models import RobotModel
from syritta_core.perception import Perception
from syritta_core.readings import Scan, Status
from syritta_core.settings import Settings
from syritta_core.tracking.states import AMBIGUOUS, LOCKED

# A hidden target's place is predicted for this long, while the prediction is this sure.
BRIDGED_US = 1_000_000
BRIDGED_SPREAD = 0.06


@dataclass
class Followed:
    """A row a scan, in the log's odometry frame."""

    target: Floats  # x and y; NaN without a lock
    poses: Floats  # the poses that were fed in, corrected by the landmarks
    states: NDArray[np.int64]
    candidates: list[list[float]]  # where each was first seen, when there were first several
    settings: Settings
    moved: bool  # whether the target was seen to

    @property
    def held(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.target[:, 0]))


def follow(log: LaserLog, settings: Settings | None = None) -> Followed:
    """`settings.target_near` is in the log's frame. A mounting in the settings replaces the log's own."""
    settings = settings or log.settings
    poses = log.poses
    if log.scanner_poses is not None and settings.laser_x is None and settings.laser_y is None:
        poses = log.scanner_poses
    near = settings.target_near
    onboard = settings.replace(
        laser_x=settings.laser_x or 0.0,
        laser_y=settings.laser_y or 0.0,
        target_near=near and relative(poses[0], np.array([*near, 0.0]))[:2].tolist(),
    )
    count = log.ranges.shape[1]
    eyes = Perception(onboard, RobotModel("p3dx-sh", onboard), count, wait_for_motion=False)
    status, scan = Status(), Scan(count)
    scan.count, scan.first_angle, scan.step = count, log.first_angle, log.step
    beams = np.asarray(scan.ranges)
    times = np.rint(1e6 * log.times()).astype(np.int64).tolist()
    rows = []
    candidates: list[list[float]] = []
    for time, pose, ranges in zip(times, poses.tolist(), log.ranges, strict=True):
        status.time = scan.time = time
        status.x, status.y, status.heading = pose
        beams[:] = ranges
        eyes.on_status(status)
        eyes.on_scan(scan)
        hidden = time - eyes.target_time
        known = hidden == 0 or (hidden <= BRIDGED_US and eyes.target_spread < BRIDGED_SPREAD)
        ahead = 1e-6 * hidden if eyes.state == LOCKED and known else np.nan
        x, y = eyes.target_x + ahead * eyes.target_vx, eyes.target_y + ahead * eyes.target_vy
        rows.append((x, y, 0.0, eyes.scan_x, eyes.scan_y, eyes.scan_heading, eyes.state))
        if eyes.state == AMBIGUOUS and not candidates:
            candidates = [compose(poses[0], np.array([*at, 0.0]))[:2].tolist() for at in eyes.candidate_places()]
    table = np.array(rows)
    target = compose(poses, relative(table[:, 3:6], table[:, :3]))[:, :2]
    return Followed(
        target, compose(poses[0], table[:, 3:6]), table[:, 6].astype(np.int64), candidates, settings, eyes.target_moved
    )


def follow_whatever_is_there(log: LaserLog, settings: Settings) -> Followed:
    """For a target whose place is given but not its shape. A looser shape must hold it clearly longer."""
    best = follow(log, settings)
    for shape in ("pioneer", "person"):
        if best.held.mean() > (0.2 if best.moved else 0.4):
            break
        other = follow(log, settings.replace(target_shape=shape))
        if other.moved and other.held[:10].any() and other.held.sum() > 2 * best.held.sum() + 5:
            best = other
    return best
