"""Exports of motion-capture systems: Vicon Tracker and Nexus, OptiTrack Motive, and TUM text."""

import math
import re
from collections import defaultdict

import numpy as np
import pandas as pd

from syritta.readers.sheet import SPACES, Sheet
from syritta.readers.table import header, key, numbers, spread
from syritta.readers.track import Floats, Source, Track, forward_of_quaternions
from syritta_core.errors import InputError

# A block's title, its rate, and the row of names that begins with empty cells.
_VICON_BLOCK = re.compile(r'\n"?([A-Za-z][A-Za-z ]*)"?[,;\t "]*\n\s*"?(\d+(?:[.,]\d+)?)"?[,;\t "]*\n')
_VICON_KINDS = ("objects", "segments", "trajectories")
_NEAR_ORIGIN_M = 0.1
_TUM_HEADER = re.compile(r"(t|time|timestamp)(_s)? t?x t?y t?z q_?x q_?y q_?z q_?w")


def _block(body: pd.DataFrame, columns: list[int]) -> Floats:
    return np.column_stack([numbers(body, index, gaps=True) for index in columns])


def _padded(row: list[str], width: int) -> list[str]:
    return [cell.casefold() for cell in row] + [""] * width


def _unless_lost(positions: Floats) -> Floats:
    """A lost object may be written as exact zeros. One that starts or stays there is at the origin."""
    lost = np.count_nonzero(positions, axis=1) == 0
    if lost.any() and np.abs(positions[lost.argmin()]).max() < _NEAR_ORIGIN_M:
        lost &= ~np.logical_and.accumulate(lost)
    return np.where(lost[:, None], np.nan, positions)


def _forward_of_rotation_vectors(vectors: Floats) -> Floats:
    angles = np.linalg.norm(vectors, axis=1, keepdims=True)
    return forward_of_quaternions(np.hstack([vectors * np.sinc(angles / math.tau) / 2, np.cos(angles / 2)]))


def _vicon_block(source: Source, sheet: Sheet, rate: float) -> list[Track]:
    at = next((row for row, cells in enumerate(sheet.head) if key(cells[0]) == "frame"), 0)
    names = [row for row in sheet.head[:at] if not any(row[:2])]
    if not names or at == len(sheet.head) - 1 or rate <= 0:
        raise InputError(f"{source.path}: a Vicon export needs its rows of rate, names, axes and units.")
    axes, units = (_padded(row, sheet.width) for row in sheet.head[at : at + 2])
    columns: dict[str, dict[str, int]] = defaultdict(dict)
    for index, name in enumerate(spread(names[0], sheet.width)):
        columns[name].setdefault(axes[index], index)
    body = sheet.body()
    times = (numbers(body, 0) - 1) / rate  # frames count from 1
    tracks = []
    for label, own in columns.items():
        place = [own[axis] for axis in (("tx", "ty", "tz") if "tx" in own else "xyz") if axis in own]
        if not place:
            continue
        if len(place) < 3 or place != sorted(place):
            raise InputError(f"{source.path}: {label} lacks its columns X, Y and Z, in that order.")
        factor, _ = source.length(units[place[0]] or "mm")
        headings = None
        if {"rx", "ry", "rz"} <= own.keys():
            turn = _block(body, [own["rx"], own["ry"], own["rz"]])
            turn = np.radians(turn) if units[own["rx"]].startswith("deg") else turn
            headings = source.headings(_forward_of_rotation_vectors(turn))
        subject, _, part = re.sub(r"^Global Angle (\(.*?\) )?", "", label).partition(":")
        name = subject if part in ("", subject) else f"{subject}:{part}"
        positions = source.upright(_unless_lost(_block(body, place) * factor))
        tracks.append(Track(name, times, positions, source.path, headings=headings))
    return tracks


def read_vicon(source: Source) -> list[Track] | None:
    if not re.search(r"sub[ _]?frame", source.text[:1_000_000], re.IGNORECASE):
        return None
    text = "\n" + source.text
    blocks = list(_VICON_BLOCK.finditer(text))
    tracks = []
    for block, end in zip(blocks, [*(block.start() for block in blocks[1:]), len(text)], strict=False):
        if key(block[1]) in _VICON_KINDS:
            sheet = Sheet(text[block.end() : end], source.path, text.count("\n", 0, block.end()))
            tracks += _vicon_block(source, sheet, float(block[2].replace(",", ".")))
    return tracks if blocks else None


def _motive_times(body: pd.DataFrame, axes: list[str], facts: dict[str, str]) -> Floats:
    """The time column is rounded, so frame numbers give the times wherever they agree with it."""
    written = numbers(body, next(index for index, axis in enumerate(axes) if axis.startswith("time")))
    frames = numbers(body, axes.index("frame"))
    for name in ("export_frame_rate", "capture_frame_rate"):
        rate = pd.to_numeric(facts.get(name, "").replace(",", "."), errors="coerce")
        if rate > 0 and np.abs(frames / rate - written).max() < 1e-3:
            return frames / float(rate)
    return written


def _forward_of_euler_angles(degrees: Floats, order: str) -> Floats:
    from scipy.spatial.transform import Rotation

    ordered = np.radians(degrees[:, ["XYZ".index(axis) for axis in order]])
    forward = Rotation.from_euler(order, np.nan_to_num(ordered)).apply([1.0, 0.0, 0.0])
    return np.where(np.isnan(ordered).any(axis=1, keepdims=True), np.nan, forward)


def read_motive(source: Source) -> list[Track] | None:
    sheet = source.sheet
    first = next((row for row in sheet.head if key(row[0]) == "format_version"), None)
    if first is None:
        return None
    facts = {key(name): value for name, value in zip(first[::2], first[1::2], strict=False)}
    labelled = {key("".join(row[:2])): row + [""] * sheet.width for row in sheet.head}
    axes = _padded(sheet.head[-1], sheet.width)
    if "name" not in labelled or "frame" not in axes or not any(axis.startswith("time") for axis in axes):
        raise InputError(f"{source.path}: a Motive export needs its header rows, from Name down to Frame.")
    kinds = _padded(labelled.get("type", []), sheet.width)
    quantities = _padded(sheet.head[-2], sheet.width)
    columns: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for index in range(sheet.width):
        columns[labelled["name"][index], kinds[index]].setdefault(f"{quantities[index]} {axes[index]}", index)
    body = sheet.body()
    times = _motive_times(body, axes, facts)
    factor, _ = source.length(facts.get("length_units", ""))
    order = facts.get("rotation_type", "").upper()
    tracks: dict[str, Track] = {}
    for (name, _), own in columns.items():
        place = [own[label] for axis in "xyz" if (label := f"position {axis}") in own]
        turn = [own[label] for axis in "xyzw" if (label := f"rotation {axis}") in own]
        if len(place) < 3 or name in tracks:
            continue
        headings = None
        if len(turn) == 4:
            headings = source.headings(forward_of_quaternions(_block(body, turn)), "y")
        elif len(turn) == 3 and sorted(order) == ["X", "Y", "Z"]:
            headings = source.headings(_forward_of_euler_angles(_block(body, turn), order), "y")
        positions = source.upright(_block(body, place) * factor, "y")
        tracks[name] = Track(name, times, positions, source.path, headings=headings)
    return list(tracks.values())


def read_tum(source: Source) -> list[Track] | None:
    """`time tx ty tz qx qy qz qw`, known by those names or, without them, by its unit quaternions."""
    sheet = source.sheet
    names = [key(name) for name in header(sheet)[0] if name]
    named = _TUM_HEADER.fullmatch(" ".join(names))
    if sheet.width < 8 or (not named and len(names) >= (8 if sheet.separator == SPACES else 1)):
        return None
    body = sheet.body()
    if not named:
        turns = body[[4, 5, 6, 7]].apply(pd.to_numeric, errors="coerce").dropna()
        unit_length = len(turns) and np.mean(np.abs(np.linalg.norm(turns, axis=1) - 1) < 0.01) > 0.9
        if not unit_length or body.iloc[:, 8:].notna().to_numpy().any():
            return None
    positions = source.upright(_block(body, [1, 2, 3]) * source.length("")[0])
    headings = source.headings(forward_of_quaternions(_block(body, [4, 5, 6, 7])))
    return [Track(source.path.stem, numbers(body, 0), positions, source.path, headings=headings)]
