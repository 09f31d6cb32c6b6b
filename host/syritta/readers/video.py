"""Tables from video trackers. DLTdv's are plain wide tables without times, which `plain` reads."""

from collections import defaultdict

import numpy as np
import pandas as pd

from syritta.readers.table import key, numbers
from syritta.readers.track import Source, Track
from syritta_core.errors import InputError


def read_deeplabcut(source: Source) -> list[Track] | None:
    sheet = source.sheet
    rows = {key(row[0]): row + [""] * sheet.width for row in sheet.head}
    if not {"bodyparts", "coords"} <= rows.keys():
        return None
    columns: dict[str, dict[str, int]] = defaultdict(dict)
    for index in range(1, sheet.width):
        name = ":".join(rows[level][index] for level in ("individuals", "bodyparts") if level in rows)
        columns[name][key(rows["coords"][index])] = index
    body = sheet.body()
    if not pd.api.types.is_numeric_dtype(body[0]) and "labeled" in str(body[0].iloc[0]):
        raise InputError(f"{source.path} holds DeepLabCut's training labels. Give an analysed video's table.")
    times = source.seconds(numbers(body, 0))
    tracks = []
    for name, own in columns.items():
        if not {"x", "y"} <= own.keys():
            continue
        factor, unit = source.length("" if "z" in own else "px")
        positions = factor * np.column_stack([numbers(body, own[a], gaps=True) for a in "xyz" if a in own])
        if "likelihood" in own:
            positions[numbers(body, own["likelihood"], gaps=True) < source.options.min_likelihood] = np.nan
        tracks.append(Track(name, times, source.upright(positions), source.path, unit=unit))
    return tracks
