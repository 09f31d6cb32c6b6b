from typing import Annotated

import typer

from syritta.controllers import ControllerOption
from syritta.options import ClusterOption, ScenarioOption, SettingsOption, WorkersOption, chosen_scenario
from syritta.terminal import JsonOption, SeedOption, print_json, print_table, progress


def command(
    controller: ControllerOption = "default",
    scenario: ScenarioOption = "paper",
    runs: Annotated[int, typer.Option(min=1)] = 100,
    seed: SeedOption = 0,
    settings: SettingsOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a controller over many simulated runs."""
    from syritta import batch
    from syritta.world.score import summary_rows

    chosen = chosen_scenario(scenario, settings)
    with batch.workers(workers, cluster), progress("Simulating", 1.0) as advance:
        summary = batch.simulate(controller, chosen, runs, seed, advance).summary()
    if as_json:
        print_json({"controller": controller, "scenario": chosen.name, "seed": seed, **summary})
        return
    ends = ", ".join(f"{count} {name}" for name, count in summary["outcomes"].items())
    print_table(
        [f"{controller} in {chosen.name}", ""], [*summary_rows(summary), ("The robot's own verdicts", ends)]
    )
