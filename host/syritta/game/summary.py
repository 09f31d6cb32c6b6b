"""A study's results as words and tables, for the terminal and the report alike."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from syritta.game import STRATEGIES
from syritta.game.statistics import Result, compare
from syritta.game.study import SOURCES, Study


class Section(NamedTuple):
    title: str
    text: str
    header: list[str]
    rows: list[list[str]]


def summarise(study: Study) -> Result:
    games = [
        {
            "file": str(game.path),
            "participant": game.participant,
            "condition": game.condition,
            "finished": game.finished,
            "score": game.score,
            "frames": game.frames,
            "dropped_frames": game.dropped_frames,
        }
        for game in study.games
    ]
    described = {"source": study.source, "label": SOURCES[study.source]}
    return {**described, **compare(study.means), "games": games, "notes": study.notes}


def _number(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else "-"


def _test_section(title: str, test: Result, more: str) -> Section:
    rows = [
        [
            f"{pair['first']} / {pair['second']}",
            f"{pair['geometric_ratio']:.2f}",
            "{:.3g} to {:.3g}".format(*pair["interval_95"]),
            _number(pair["t"], ".2f"),
            _number(pair["p"], ".2g"),
            _number(pair["p_holm"], ".2g"),
        ]
        for pair in test["pairs"]
    ]
    header = ["Pair", "Geometric ratio", "95 % interval", f"t({test['pairs'][0]['df']})", "p", "Holm p"]
    return Section(title, f"F{test['df']} = {test['f']:.1f}, p = {test['p']:.2g}. {more}", header, rows)


def sections(result: Result) -> Iterator[Section]:
    ratios = result["ratios"]
    games = f" Games: {len(result['games'])}." if result["games"] else ""
    yield Section(
        result["label"],
        f"Participants: {result['participants']}.{games} "
        f"A camouflaged strategy came closest for {result['camouflage_came_closest']} of the participants.",
        ["Strategy", "Mean distance", "Standard error", "Over homing", "Over straight"],
        [
            [
                strategy,
                f"{result['mean_distance'][strategy]:.1f}",
                _number(result["standard_error"][strategy], ".1f"),
                *(_number(ratios.get(f"{strategy}_to_{plain}", math.nan), ".2f") for plain in STRATEGIES[2:]),
            ]
            for strategy in STRATEGIES
        ],
    )
    if result["anova"] is None:
        yield Section("No tests", "They need two or more participants whose distances differ.", [], [])
        return
    yield _test_section("One-way ANOVA on log distances", result["anova"], "Pairs by LSD tests:")
    repeated = result["repeated_measures"]
    yield _test_section(
        "Repeated-measures ANOVA on log distances",
        repeated,
        f"Greenhouse-Geisser epsilon = {repeated['epsilon']:.2f}, "
        f"corrected p = {repeated['p_corrected']:.2g}. Pairs by paired t tests:",
    )
