import typer

from syritta.thesis.command import reproduce_thesis

command = typer.Typer(no_args_is_help=True, help="Redo a publication's tables and figures from our own runs.")
command.callback()(lambda: None)
command.command("thesis")(reproduce_thesis)
