from pathlib import Path
from typing import Annotated

import typer

from syritta.terminal import remark


def command(
    model: Annotated[Path, typer.Argument(help="A model file from `syritta fit`.")],
    out: Annotated[Path, typer.Option(help="FILE.h for C99 or C++, FILE.py for Python or MicroPython.")],
    name: Annotated[str | None, typer.Option(help="The start of every C name. Default: the file's.")] = None,
) -> None:
    """Write a model as a C header with an evaluator, or as a Python module."""
    from syritta_fit.header import export
    from syritta_fit.modelfile import read_model

    if out.resolve() == model.resolve():
        raise typer.BadParameter("--out would overwrite the model file")
    export(read_model(model), out, name)
    remark(f"Wrote {out}")
