"""What `--controller` means."""

from pathlib import Path
from typing import Annotated, Any

import typer

from syritta_core.errors import InputError

Controller = str | dict[str, Any]
SHIPPED = Path(__file__).parent / "models"

ControllerOption = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE",
        help="A model file, or default, published, cubic, bearing-only, feedback, heuristic, "
        "heuristic-refined, pursuit or intercept.",
    ),
]


def load_controller(text: str | Path) -> Controller:
    """A name that the core knows, or a checked model."""
    from syritta_core.laws.catalogue import NAMES, make_law
    from syritta_core.settings import Settings
    from syritta_fit.modelfile import read_model

    name = str(text).lower()
    if name in NAMES:
        return name
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.json"))}
    path = shipped.get(name, Path(text))
    if not path.exists():
        raise InputError(f"the controller {str(text)!r} is neither a file nor one of {', '.join([*NAMES, *shipped])}")
    model = read_model(path)
    try:
        make_law(model, Settings())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return model


def model_of(controller: Controller) -> dict[str, Any] | None:
    """The polynomial behind a controller, if it is one."""
    from syritta_core.laws.catalogue import MODELS

    model = MODELS.get(controller) if isinstance(controller, str) else controller
    return model if isinstance(model, dict) else None
