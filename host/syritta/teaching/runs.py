"""Lessons from run logs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from syritta.experiment.collection import NAME
from syritta.teaching.lessons import Lesson, lesson_of
from syritta.terminal import remark
from syritta_core.errors import InputError
from syritta_onboard.runlog import SUFFIX, read_log


def _logs_in(folder: Path) -> list[Path]:
    """Those of `syritta collect` if there are any, since `syritta run` may have added a pupil's own."""
    logs = sorted(folder.glob(f"*{SUFFIX}"))
    return [path for path in logs if NAME.fullmatch(path.name)] or logs


def log_files(paths: Sequence[Path]) -> list[Path]:
    files = [file for path in paths for file in (_logs_in(path) if path.is_dir() else [path])]
    if not files:
        raise InputError(f"there are no run logs in {', '.join(map(str, paths))}. `syritta collect` records them")
    return files


def read_lessons(paths: Sequence[Path]) -> list[Lesson]:
    """A run that did not arrive is a bad example, and is left out with a remark."""
    lessons = []
    for path in log_files(paths):
        log = read_log(path)
        try:
            lesson = lesson_of(log.decisions)
            usable = bool(np.isfinite(lesson.signals).all() and np.isfinite(lesson.commands).all())
        except (KeyError, TypeError, ValueError):
            usable = False
        if not usable:
            raise InputError(f"{path}: a tick's record is damaged")
        if log.end["outcome"] == "arrived" and len(lesson.signals):
            lessons.append(lesson)
        else:
            remark(f"{path} is left out: {log.end['message'] if len(lesson.signals) else 'it followed no target'}")
    if not lessons:
        raise InputError("none of these runs followed a target to arrival, so there is nothing to fit")
    return lessons
