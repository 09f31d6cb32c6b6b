"""Seeded runs on the virtual bench, each with up to three random faults. Counts contacts made while moving.

Give the number of runs, and the first seed, to change them.
"""

import random
import sys
from collections import Counter

from syritta.emulator.bench import BenchRig, run_on_bench
from syritta.emulator.faults import NAMES, PROGRAM_FAULTS, Fault
from syritta.emulator.lab import Lab
from syritta.terminal import print_table
from syritta.world.scenario import load_scenario
from syritta_core.job import Job

SCENARIOS = [load_scenario(name) for name in ("paper", "wide")]
CONTROLLERS = ("default", "feedback", "published", "pursuit")
STARTING_STATES = ("left-open", "left-streaming")


def random_fault(rng: random.Random) -> Fault:
    name = rng.choice(NAMES)
    if name in STARTING_STATES:
        return Fault(name)
    passes = name not in PROGRAM_FAULTS and "unplugged" not in name and rng.random() < 0.5
    return Fault(name, rng.uniform(0, 14), rng.uniform(0.05, 2) if passes else None)


def main(runs: int = 10_000, first_seed: int = 1_000_000) -> None:
    counts, contacts, least = Counter(), Counter(), {}
    for seed in range(first_seed, first_seed + runs):
        rng = random.Random(seed)
        scenario = rng.choice(SCENARIOS)
        faults = [random_fault(rng) for _ in range(rng.randint(1, 3))]
        lab = Lab(scenario, seed, faults)
        rig = BenchRig(lab, rng.choice([None, lambda rng=rng: round(rng.expovariate(1 / 3_000))]))
        trial = run_on_bench(Job(scenario.settings, rng.choice(CONTROLLERS)), lab, rig, keep_log=False)
        score, drive = trial.truth.score, trial.truth.world.shadower
        assert drive.speed == drive.turn_rate == 0, f"seed {seed} was left moving"
        # With its cable pulled no stop can reach the robot, so those runs are shown apart.
        kind = "robot's cable pulled" if "robot-unplugged" in trial.truth.fault_times else trial.summary["outcome"]
        counts[kind] += 1
        contacts[kind] += score.moving_contact
        least[kind] = min(least.get(kind, 9.0), score.clearance_m, score.obstacle_clearance_m)
        if score.moving_contact:
            print(f"contact with seed {seed}: {trial.summary['message']}; {faults}", file=sys.stderr)
    rows = [[kind, count, contacts[kind], f"{least[kind]:.3f}"] for kind, count in counts.most_common()]
    print_table(["end of the run", "runs", "contacts while moving", "least gap m"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
