"""What the commands that talk to a robot share."""

from typing import Annotated

import typer

from syritta.terminal import print_json

RobotOption = Annotated[str, typer.Option(metavar="PORT", help="The Pioneer: a device or a pyserial URL.")]
LaserOption = Annotated[
    str,
    typer.Option(metavar="PORT", help="The scanner: a device, a pyserial URL, or sim for MobileSim's own."),
]
LogOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="Where to record the run. [default: a new file in runs/]")
]
TargetOption = Annotated[
    str | None, typer.Option(metavar="X,Y", help="The target's rough place, in metres ahead and to the left.")
]


def parse_point(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"--target needs two numbers, as in 3.1,-2.6, not {text!r}") from None
    return x, y


def finish(result: dict[str, object], json: bool) -> None:
    from syritta_onboard.program import conclude

    if json:
        print_json(result)
    raise typer.Exit(conclude(result))
