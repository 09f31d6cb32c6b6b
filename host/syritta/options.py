"""Options that several robot and simulation commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from syritta.world.scenario import Scenario

ScenarioOption = Annotated[
    str,
    typer.Option(
        help="A scenario file, or paper, wide, paper-open, paper-ideal, weave, stop-and-go, sluggish, "
        "landmark, infinity, retreat, hold or travel."
    ),
]
SettingsOption = Annotated[Path | None, typer.Option(help="A TOML file of settings for the robot, laser and target.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, max=4096, help="Processes to use. [default: all cores]")]
ClusterOption = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")]


def chosen_scenario(name: str, settings: Path | None) -> "Scenario":
    """The scenario, with a settings file laid over its own settings."""
    from dataclasses import replace

    from syritta.config import load_settings
    from syritta.world.scenario import load_scenario

    scenario = load_scenario(name)
    return replace(scenario, settings=load_settings(settings, scenario.settings))
