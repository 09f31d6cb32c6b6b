"""Plain tables of positions: wide (columns for each body) or long (a column that names the body)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from syritta.readers.roles import role_of
from syritta.readers.table import SECONDS, clock_times, column, header, key, listing, numbers, split_unit, table_of
from syritta.readers.track import METRES, PIXELS, Floats, Source, Track, with_whole_gaps
from syritta_core.errors import InputError

TIME_WORDS = ("t", "time", "times", "timestamp", "time_stamp", "stamp", "datetime", "seconds", "elapsed")
FRAME_WORDS = ("frame", "frames", "step", "sample", "tick")
HEADING_WORDS = ("heading", "theta", "yaw")
GROUP_WORDS = (
    *("pursuit", "chase", "trial", "run", "sequence", "episode", "pair", "bout", "encounter", "flight"),
    *("session", "experiment", "recording", "video", "take", "case", "group"),
)
NAME_WORDS = (
    *("role", "name", "animal", "individual", "agent", "robot", "object", "body", "subject", "fly"),
    *("track", "trajectory", "id", "identity", "label", "who"),
)
_UNITS = {*METRES, *PIXELS, *SECONDS, "deg", "degrees", "rad", "radians"}
_NOT_POSITIONS = re.compile(r"(^|_)(v|vel|velocity|speed|acc|accel|acceleration|orientation|rot|rotation)$")
_AXIS_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<stem>.*[\W_]|)(?P<axis>[xyz])",
        r"(?P<axis>[xyz])(?P<stem>[\W_\d].*)",
        r"(?P<stem>.+)(?P<axis>[xyz])",
        r"(?P<axis>[xyz])(?P<stem>.+)",
    )
]


@dataclass(frozen=True)
class _Column:
    name: str
    bare: str  # without its unit
    unit: str


def _columns(names: list[str], units: list[str]) -> list[_Column]:
    found = []
    for name, unit in zip(names, units, strict=True):
        bare = split_unit(name)[0]
        ending = re.fullmatch(r"(.+)[_ ./](\w+)", bare)
        if not unit and ending and ending[2].casefold() in _UNITS:
            bare, unit = ending[1], ending[2]
        found.append(_Column(name, bare, unit.casefold()))
    return found


def _bodies(columns: list[_Column]) -> dict[str, list[_Column]]:
    """The x, y and perhaps z columns of each body, by its name; bare `x` and `y` have the empty name."""
    bodies: dict[str, list[_Column]] = {}
    for pattern in _AXIS_PATTERNS:
        taken = {own.name for axes in bodies.values() for own in axes}
        stems: dict[str, dict[str, _Column]] = defaultdict(dict)
        for own in columns:
            if own.name not in taken and (found := pattern.fullmatch(own.bare)):
                stem = re.sub(r"(?i)(^|[\W_])(pos|position|coord|coordinate)(?![a-z])", "", found["stem"])
                stems[stem.strip(" _.-:/")][found["axis"].lower()] = own
        for stem, axes in stems.items():
            if {"x", "y"} <= axes.keys() and not _NOT_POSITIONS.search(key(stem)):
                bodies.setdefault(stem, [axes[axis] for axis in "xyz" if axis in axes])
    if "" in bodies:  # beside bare x and y, vx or qx is another quantity of the same body
        return {stem: axes for stem, axes in bodies.items() if len(stem) != 1 or stem.isdigit()}
    return bodies


def _called(columns: list[_Column], words: tuple[str, ...], body: str = "") -> list[_Column]:
    """The columns named by one of `words`, perhaps joined to the body's name, in the order of the words."""
    plain = [(re.sub(r"(?<=.)_?(id|no|nr|num|number|index|idx|name)$", "", key(c.bare)), c) for c in columns]
    return [
        own
        for word in words
        for name, own in plain
        if name in (key(f"{body} {word}"), key(f"{word} {body}"), key(word + body))
    ]


def _times(source: Source, table: pd.DataFrame, columns: list[_Column], body: str) -> Floats:
    clocks = _called(columns, TIME_WORDS, body) or _called(columns, TIME_WORDS)
    counters = _called(columns, FRAME_WORDS, body) or _called(columns, FRAME_WORDS)
    if not clocks and not counters:
        return source.seconds(np.arange(len(table), dtype=float))
    own = (clocks or counters)[0]
    if not clocks or own.unit in FRAME_WORDS:
        return source.seconds(numbers(table, own.name, gaps=True))
    if (times := clock_times(table, own.name)) is not None:
        return times
    if own.unit not in SECONDS:
        raise InputError(f"{source.path}: the time unit {own.unit!r} is not one of s, ms, us, ns, min and h.")
    return numbers(table, own.name, gaps=True) * SECONDS[own.unit]


def _headings(table: pd.DataFrame, columns: list[_Column], body: str) -> Floats | None:
    for own in _called(columns, HEADING_WORDS, body)[:1]:
        angles = numbers(table, own.name, gaps=True)
        if own.unit.startswith(("deg", "°", "º")):
            return np.radians(angles)
        if own.unit and not own.unit.startswith("rad"):
            raise InputError(f"{table.attrs['path']}: the unit of {own.name!r} must be written as rad or deg.")
        return angles
    return None


def _folded(label: str) -> str:
    """Labels that differ only in letter case or a closing full stop are one label."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _labels(table: pd.DataFrame, names: list[str]) -> tuple[NDArray[np.intp], list[str]]:
    """A number for each row, in order of first appearance, and the text that each number stands for."""
    codes, texts = np.zeros(len(table), dtype=np.intp), [""]
    for name in names:
        own, values = pd.factorize(table[name].ffill())  # people write a label once, at the top of its rows
        tidy = [re.sub(r"^(\d+)\.0$", r"\1", str(value).strip()) for value in values] + [""]
        spellings = {_folded(text): text for text in reversed(tidy)}
        merged, distinct = pd.factorize(np.array([spellings[_folded(text)] for text in tidy], dtype=object))
        codes, pairs = pd.factorize(codes * len(distinct) + merged[own])
        parts = [(texts[pair // len(distinct)], distinct[pair % len(distinct)]) for pair in pairs]
        texts = ["/".join(filter(None, part)) for part in parts]
    return codes, texts


def _label_columns(
    source: Source, table: pd.DataFrame, columns: list[_Column], is_long: bool
) -> tuple[list[str], list[str]]:
    """The column that names the body, if any, and those that tell pursuits apart."""
    options = source.options
    groups = [own.name for own in _called(columns, GROUP_WORDS)]
    if options.group_column:
        groups = [column(table, options.group_column)]
    named = [own.name for own in _called(columns, NAME_WORDS) if own.name not in groups]
    if not is_long:
        return [], groups or named[:1]
    if options.name_column:
        chosen = column(table, options.name_column)
        return [chosen], [name for name in groups if name != chosen]
    worded = [name for name in table.columns if not pd.api.types.is_numeric_dtype(table[name])]
    for name in worded:
        if {"shadower", "target"} <= {role_of(str(value)) for value in table[name].unique()[:100]}:
            shared = [
                other
                for other in named
                if other != name and table.groupby(other, observed=True)[name].nunique().min() > 1
            ]
            return [name], [group for group in groups if group != name] or shared[:1]
    return named[:1], groups


def _parts(codes: NDArray[np.intp]) -> Iterator[tuple[int, slice | NDArray[np.intp]]]:
    """The rows of each code; as slices where the table is already in that order."""
    order = None if (np.diff(codes) >= 0).all() else np.argsort(codes, kind="stable")
    start = 0
    for code, end in enumerate(np.cumsum(np.bincount(codes)).tolist()):
        if end > start:
            yield code, slice(start, end) if order is None else order[start:end]
        start = end


def read_plain(source: Source) -> list[Track]:
    columns = _columns(*header(source.sheet))
    bodies = _bodies(columns)
    if not bodies:
        found = listing(own.name for own in columns if own.name) or "no header row"
        raise InputError(
            f"{source.path} has no columns of positions, such as x and y, or pursuer_x and pursuer_y. It has: {found}."
        )
    options = source.options
    text = [own.name for own in _called(columns, GROUP_WORDS + NAME_WORDS)]
    text += filter(None, [options.name_column, options.group_column])
    timed = any(_called(columns, TIME_WORDS + FRAME_WORDS, body) for body in ["", *bodies])
    table = table_of(source.sheet, text, keep_bare_rows=not timed)
    name_columns, group_columns = _label_columns(source, table, columns, is_long=len(bodies) == 1)
    name_codes, names = _labels(table, name_columns)
    group_codes, groups = _labels(table, group_columns)
    codes, pairs = pd.factorize(group_codes * len(names) + name_codes)
    parts = [(divmod(int(pairs[code]), len(names)), rows) for code, rows in _parts(codes)]

    tracks = []
    for body, axes in bodies.items():
        values = [numbers(table, own.name, gaps=True) for own in axes]
        if len(axes) == 3 and np.isnan(values[2]).all():
            axes, values = axes[:2], values[:2]
        stated = next((own.unit for own in axes if own.unit), "px" if re.search(r"cam_?\d", body) else "")
        lengths = [source.length(own.unit or stated) for own in axes]
        scaled = np.column_stack([value * factor for value, (factor, _) in zip(values, lengths, strict=True)])
        positions = source.upright(with_whole_gaps(scaled))
        times, headings = _times(source, table, columns, body), _headings(table, columns, body)
        for (group, name), rows in parts:
            own_times = times[rows] if timed else times[: len(times[rows])]
            own_headings = None if headings is None else headings[rows]
            label = names[name] or body or source.path.stem
            tracks.append(
                Track(label, own_times, positions[rows], source.path, groups[group], own_headings, lengths[0][1])
            )
    return tracks
