"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from syritta.world.scenario import Scenario

FIGURE_ENDINGS = (".svg", ".pdf", ".png")


def output_option(help: str, *endings: str, names: tuple[str, ...] = ()) -> Any:
    """A file to write, checked before the work that would be lost. The ending also keeps it off a run log."""

    def check(given: Path | list[Path] | None) -> Path | list[Path] | None:
        for path in [given] if isinstance(given, Path) else given or []:
            if endings and path.suffix.lower() not in endings:
                raise typer.BadParameter(f"{path} must end in {' or '.join(endings)}")
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise typer.BadParameter(f"{folder} is not a folder that you can write in")
        return given

    metavar = "FILE" + "|".join(endings)
    return typer.Option(*names, metavar=metavar, help=help, dir_okay=False, readable=False, callback=check)


ModelOutOption = Annotated[Path, output_option("The model file to write.", ".json")]
ExportOption = Annotated[
    list[Path] | None,
    output_option(
        "Also write this C header or Python module. May be repeated.",
        ".h",
        ".hpp",
        ".py",
        names=("--export", "--header"),
    ),
]
PageOption = Annotated[Path, output_option("The page to write.", ".html", names=("--out", "--report"))]
ScenarioOption = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE",
        help="A scenario file, or paper, wide, paper-open, paper-ideal, weave, stop-and-go, sluggish, "
        "landmark, infinity, retreat, hold or travel.",
    ),
]
SettingsOption = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="Settings for the robot, laser and target.")
]
WorkersOption = Annotated[int | None, typer.Option(min=1, max=4096, help="Processes to use. [default: all cores]")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]


def chosen_scenario(name: str, settings: Path | None) -> "Scenario":
    """The scenario, with a settings file laid over its own settings."""
    from dataclasses import replace

    from syritta.config import load_settings
    from syritta.world.scenario import load_scenario

    scenario = load_scenario(name)
    return replace(scenario, settings=load_settings(settings, scenario.settings))
