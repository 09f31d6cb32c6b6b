"""Emulated runs, and motion-capture exports of them, for the tests and the benchmark of the experiment."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from syritta.emulator.bench import run_on_bench
from syritta.emulator.lab import Lab
from syritta_core.job import Job

VICON = {"shadower": "shadower", "target": "target", "steers": True}
PAUSE = 20.0  # between runs, in which the robots are carried back


def trials(scenario, seed, count, controller="feedback", vicon=None):
    job = Job(scenario.settings, controller, vicon=vicon)
    return [run_on_bench(job, Lab(scenario, seed, first_run=run)) for run in range(count)]


class Take:
    """What the cameras saw of some runs, one after another, in a frame of their own. Places are x + iy."""

    def __init__(self, runs, rate=120, markers=(0, 0), noise=0.0003, seed=0):
        random = np.random.default_rng(seed)
        self.rate, self.starts, rows = rate, [], []
        clock = random.uniform(5, 30)
        for run in runs:
            trace = np.array(run.truth.world.trace)
            self.starts.append(clock + run.truth.world.start_time / 1e6 - trace[0, 0])
            trace[:, 0] += clock - trace[0, 0]
            steps = np.diff(trace[:, 4] + 1j * trace[:, 5])
            moving = np.abs(steps) > 1e-4
            courses = np.interp(trace[:, 0], trace[1:, 0][moving], np.unwrap(np.angle(steps[moving])))
            trace = np.column_stack([trace, courses])
            rows += [np.r_[clock - 4, trace[0, 1:]], *trace, np.r_[trace[-1, 0] + 4, trace[-1, 1:]]]
            clock = trace[-1, 0] + PAUSE
        rows = np.array(rows)
        self.times = np.arange(round(rows[-1, 0] * rate)) / rate
        poses = PchipInterpolator(rows[:, 0], rows[:, 1:])(np.maximum(self.times, rows[0, 0]))
        turn, origin = random.uniform(-np.pi, np.pi), complex(*random.uniform(-5, 5, 2))
        self.bodies = {}
        for name, (x, y, heading), marker in zip(("Dora", "Boots"), poses.T.reshape(2, 3, -1), markers, strict=True):
            places = origin + np.exp(1j * turn) * (x + 1j * y + marker * np.exp(1j * heading))
            places += noise * random.standard_normal(2 * len(x)).view(complex)
            self.bodies[name] = places, heading + turn

    def hide(self, name, first, last):
        """In seconds from the first run's start."""
        places = self.bodies[name][0]
        places[(self.times > self.starts[0] + first) & (self.times < self.starts[0] + last)] = np.nan

    def _write(self, path, head, leading, columns_of):
        blocks = [np.column_stack(leading)]
        for places, headings in self.bodies.values():
            block = np.column_stack(np.broadcast_arrays(*columns_of(places, headings)))
            blocks.append(np.where(np.isnan(places)[:, None], np.nan, block))
        np.savetxt(path, np.hstack(blocks), "%.9g", ",", header="\n".join(head), comments="")
        path.write_text(path.read_text().replace("nan", ""))
        return path

    def as_vicon(self, path):
        count = len(self.bodies)
        head = ["Objects", str(self.rate), ",," + "".join(f"Global Angle {n}:{n},,,,,," for n in self.bodies)]
        head += ["Frame,Sub Frame" + ",RX,RY,RZ,TX,TY,TZ" * count, "," + ",rad,rad,rad,mm,mm,mm" * count]
        frames = np.arange(len(self.times))
        return self._write(path, head, [frames, 0 * frames], lambda p, h: (0, 0, h, 1e3 * p.real, 1e3 * p.imag, 400))

    def as_motive(self, path):
        count = len(self.bodies)
        head = [f"Format Version,1.23,Export Frame Rate,{self.rate},Rotation Type,Quaternion,Length Units,Meters", ""]
        head += [",Type" + ",Rigid Body" * 7 * count, ",Name" + "".join(f",{name}" * 7 for name in self.bodies)]
        head += ["," + (",Rotation" * 4 + ",Position" * 3) * count, "Frame,Time (Seconds)" + ",X,Y,Z,W,X,Y,Z" * count]
        leading = [np.arange(len(self.times)), self.times]
        return self._write(path, head, leading, lambda p, h: (0, np.sin(h / 2), 0, np.cos(h / 2), p.real, 0.4, -p.imag))

    def as_table(self, path):
        """With y up and the wrong handedness, and nothing that says so."""
        head = ["time," + ",".join(f"{name}_{axis}" for name in self.bodies for axis in "xyz")]
        return self._write(path, head, [self.times], lambda p, _: (p.real, 0.4, p.imag))
