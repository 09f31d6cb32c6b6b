"""One module a command. Each defines `command`, a function or a Typer group, and imports heavy libraries late."""
