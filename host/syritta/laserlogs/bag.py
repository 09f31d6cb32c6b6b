"""ROS 1 and ROS 2 bags, through the rosbags package."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from syritta.laserlogs.log import Floats, LaserLog, coded, compose
from syritta_core.errors import InputError

SCAN = "sensor_msgs/msg/LaserScan"
ODOMETRY = "nav_msgs/msg/Odometry"
TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")


def read_bag(path: Path, topic: str | None) -> LaserLog:
    """The scanner's pose comes from the transforms and odometry that lead to its frame, up to `odom`."""
    scans = []
    links: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    parents: dict[str, str] = {}
    odometry = []
    for kind, message in _messages(path, topic):
        if kind == SCAN:
            scans.append(message)
        elif kind == ODOMETRY:
            pose = message.pose.pose
            odometry.append((message, _planar(message, pose.position, pose.orientation)))
        else:
            for link in message.transforms:
                child = link.child_frame_id.lstrip("/")
                parents[child] = link.header.frame_id.lstrip("/")
                links[child].append(_planar(link, link.transform.translation, link.transform.rotation))
    if not scans:
        raise InputError("there are no scans in it")
    first = scans[0]
    if any(len(scan.ranges) != len(first.ranges) for scan in scans):
        raise InputError("the number of beams changes from scan to scan")
    stamps = np.array([_seconds(scan) for scan in scans])
    ranges = coded(np.array([scan.ranges for scan in scans], dtype=float), first.range_min, first.range_max)

    poses, sense, remarks = np.zeros((len(scans), 3)), 1.0, []
    frame, has_odometry = first.header.frame_id.lstrip("/"), False
    while frame in parents and not has_odometry:
        rows = np.array(links[frame])
        if rows[0, 4] < 0:
            poses, sense = poses * [1, -1, -1], -sense
        poses = compose(_at(stamps, rows), poses)
        frame = parents.pop(frame)
        has_odometry = "odom" in frame
    if odometry and not has_odometry:
        source = odometry[0][0].header.frame_id
        rows = np.array([row for message, row in odometry if message.header.frame_id == source])
        poses = compose(_at(stamps, rows), poses)
    elif not has_odometry:
        remarks.append("The bag has no odometry, so the scanner is taken to stand still.")
    placed = bool(links)
    first_angle, step = sense * float(first.angle_min), sense * float(first.angle_increment)
    return LaserLog(stamps, ranges, first_angle, step, poses, poses if placed else None, remarks=remarks)


def _messages(path: Path, topic: str | None) -> list[tuple[str, Any]]:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:
            topic = _chosen(sorted({link.topic for link in reader.connections if link.msgtype == SCAN}), topic)
            wanted = [
                link for link in reader.connections if link.topic == topic or link.msgtype in (ODOMETRY, *TRANSFORMS)
            ]
            return [(link.msgtype, reader.deserialize(data, link.msgtype)) for link, _, data in reader.messages(wanted)]
    except InputError:
        raise
    except Exception as error:  # a damaged bag raises many kinds
        raise InputError(f"it is not a readable ROS bag: {error}") from None


def _chosen(topics: list[str], wanted: str | None) -> str:
    if not topics:
        raise InputError("the bag has no sensor_msgs/LaserScan topic")
    matching = [topic for topic in topics if wanted is None or topic.lstrip("/") == wanted.lstrip("/")]
    if len(matching) != 1:
        raise InputError(f"choose one of its laser topics with --topic: {', '.join(topics)}")
    return matching[0]


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


def _planar(message: Any, place: Any, turn: Any) -> tuple[float, ...]:
    """Time, x, y, heading, and how far up the frame's z axis points."""
    heading = np.arctan2(2 * (turn.w * turn.z + turn.x * turn.y), 1 - 2 * (turn.y**2 + turn.z**2))
    return _seconds(message), place.x, place.y, heading, 1 - 2 * (turn.x**2 + turn.y**2)


def _at(stamps: Floats, rows: Floats) -> Floats:
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    columns = (rows[:, 1], rows[:, 2], np.unwrap(rows[:, 3]))
    return np.column_stack([np.interp(stamps, rows[:, 0], column) for column in columns])
