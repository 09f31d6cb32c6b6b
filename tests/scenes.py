"""Simulated rooms watched by the perception, with the real devices' delays. No controller takes part."""

import math

import numpy as np

from syritta.world import plant
from syritta.world.room import Room
from syritta.world.world import World
from syritta_core.models import RobotModel
from syritta_core.perception import Perception
from syritta_core.readings import Scan, Status
from syritta_core.settings import Settings
from syritta_core.wire import codes

AWAY = (-50.0, 0.0)


def walled(*corners):
    room = Room()
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        room.add_wall(*start, *end)
    return room


def office():
    return walled((-2, -4), (7.5, -4.5), (7, 4), (-2, 3.5))


def corridor():
    return walled((-60, -1.2), (60, -1.2), (60, 1.0), (-60, 1.0))


class Scene:
    """The target sets off from `start` at `velocity` after `wait` seconds."""

    def __init__(self, room=None, start=AWAY, velocity=(0.0, 0.0), wait=1.5, seed=0, noise=1.0, real=None, **settings):
        self.settings = Settings(settings)
        truth = self.settings.replace(**(real or {}))
        seconds = np.arange(0.0, 120.0, 0.5)[:, None]
        heading = np.full_like(seconds, math.atan2(velocity[1], velocity[0]))
        path = np.hstack([start + seconds * velocity, heading])
        devices, random = plant.Plant().noisier(noise), np.random.default_rng(seed)
        model = RobotModel("p3dx-sh", truth)
        self.world = World(truth, devices, model, path, 0.5, room or office(), random)
        self.world.release(0, round(1e6 * wait))
        self.eyes = Perception(self.settings, RobotModel("p3dx-sh", self.settings), 181)
        self.status, self.scan = Status(), Scan(181)
        self._next_status, self._next_scan = 0, 30_000

    def scans(self, seconds):
        """Runs on, and gives the world after each scan, as it was when the scan was taken."""
        world, end = self.world, self.world.time + 1e6 * seconds
        while self._next_scan < end:
            self._report_until(self._next_scan)
            world.advance(self._next_scan)
            world.scan(self.scan)
            robot = world.shadower
            self.pose = np.array([robot.x, robot.y, robot.heading])
            self.target = np.array([world.target_x, world.target_y])
            self._report_until(self._next_scan + plant.SCAN_LATENCY_US - plant.STATUS_LATENCY_US)
            self.eyes.on_scan(self.scan)
            self._next_scan += codes.SCAN_PERIOD_US
            yield self

    def run(self, seconds, speed=None, turn_rate=0.0):
        if speed is not None:
            self.world.shadower.command(speed, turn_rate)
        for _ in self.scans(seconds):
            pass
        return self

    def _report_until(self, time):
        while self._next_status <= time:
            self.world.advance(self._next_status)
            self.world.status(self.status)
            self.eyes.on_status(self.status)
            self._next_status += codes.STATUS_PERIOD_US

    def target_error(self):
        return math.dist((self.eyes.target_x, self.eyes.target_y), self.target)

    def pose_error(self):
        """Metres and radians."""
        eyes = self.eyes
        turn = math.remainder(eyes.scan_heading - self.pose[2], math.tau)
        return math.dist((eyes.scan_x, eyes.scan_y), self.pose[:2]), abs(turn)


def add_crowd(scene, random, count=40):
    """Bodies and legs of all sizes: some stand, some shuffle, some walk, mostly one way."""
    for _ in range(count):
        x, y = random.uniform(-2, 9), random.choice([-1, 1]) * random.uniform(0.8, 4)
        speed = random.choice([0.0, 0.02, 0.05, 0.2, 0.6])
        scene.world.add_circle(x, y, random.uniform(0.06, 0.3), speed, random.normal(0, 0.1) * speed)


PLACES = {
    "office": office,
    "corridor": corridor,
    "open hall": Room,
    "crowd": Room,
    "crowded office": office,
    "crowded corridor": corridor,
}


def drift(place, seed, landmarks, noise=1.0):
    """The pose's error after swivelling and then weaving along for 5 m."""
    scene = Scene(PLACES[place](), seed=seed, noise=noise, landmarks=landmarks)
    if "crowd" in place:
        add_crowd(scene, np.random.default_rng(seed))
    scene.run(1.0).run(0.8, 0.0, 1.5).run(0.9, 0.0, -1.5).run(1.0, 0.0, 0.0)
    for _ in range(15):
        scene.run(1.0, 0.35, -0.6 * scene.pose[2] - 0.5 * scene.pose[1])
    return scene.pose_error()
