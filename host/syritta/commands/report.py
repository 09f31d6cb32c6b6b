from pathlib import Path
from typing import Annotated

import typer

from syritta.terminal import JsonOption, print_json, print_table, remark


def command(
    log: Annotated[Path, typer.Argument(help="A run log.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A page (.html) or the animation alone (.svg). [default: beside the log]"),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Draw a run: paths, error, commands, the equation and an animation, in one file."""
    from syritta.report.story import story_of_log
    from syritta.report.write import write_report
    from syritta.world.score import summary_rows
    from syritta_onboard.runlog import read_log

    out = out or log.with_suffix(".html")
    if out.resolve() == log.resolve():
        raise typer.BadParameter("the report would replace the log", param_hint="--out")
    story = story_of_log(read_log(log))
    write_report(story, out)
    if as_json:
        print_json({**story.summary(), "report": out})
        return
    print_table([story.controller, ""], summary_rows(story.summary()))
    print(story.source)
    remark(f"The report is in {out}")
