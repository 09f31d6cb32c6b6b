"""The `syritta` command: finds the modules of `syritta.commands`, and turns errors into messages."""

import importlib
import pkgutil
import sys
from typing import NoReturn

import typer

from syritta import commands
from syritta_core.errors import InputError

EXTRA_OF_MODULE = {
    "jax": "train",
    "optax": "train",
    "pygame": "game",
    "rosbags": "ros",
    "mpremote": "board",
    "mpy_cross": "board",
    "ziglang": "cross",
    "dask": "cluster",
    "distributed": "cluster",
}


def _first_line(text: object) -> str | None:
    return text.strip().partition("\n")[0] if isinstance(text, str) else None


def build_app(wanted: str | None = None) -> typer.Typer:
    """Loads only the wanted command if there is one, so that each starts quickly."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help="Motion camouflage for Pioneer robots and for simulation.")(lambda: None)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [wanted] if wanted in names else names:
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, short_help=_first_line(command.info.help))
        else:
            app.command(name, short_help=_first_line(command.__doc__))(command)
    return app


def fail(message: str) -> NoReturn:
    print(f"syritta: {message}", file=sys.stderr)
    sys.exit(1)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        build_app(arguments[0] if arguments else None)(arguments, prog_name="syritta")
    except InputError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        extra = EXTRA_OF_MODULE.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        fail(f"this needs {error.name}. In the syritta checkout, run: pip install '.[{extra}]'")
