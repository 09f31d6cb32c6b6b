"""A panel of scripted observers plays the game, and is recorded as people are."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from syritta.game.factors import Factors
from syritta.game.observer import Observer, Script
from syritta.game.results import Sitting
from syritta.game.stimulus import draw_stimulus


@dataclass(frozen=True)
class Panel:
    typical: Observer
    participants: int
    games: int
    seed: int

    def play(self, factors: Factors, network: str, folder: Path, condition: str, shown: bool) -> Iterator[Path]:
        """Gives each results file as it is closed. The window, if `shown`, changes no result."""
        with ExitStack() as stack:
            window = None
            if shown:
                from syritta.game.window import opened

                window = stack.enter_context(opened(factors))
            for number in range(1, self.participants + 1):
                random = np.random.default_rng([self.seed, number])
                observer = self.typical.individual(random)
                sitting = Sitting(folder, f"MODEL-{self.seed}-{number:02}", condition, asdict(observer))
                for _ in range(self.games):
                    stimulus = draw_stimulus(factors, int(random.integers(10**9)), network)
                    script = Script(observer.clicks(stimulus, random))
                    with sitting.recorded(stimulus) as (game, path):
                        if window:
                            window.play(game, script)
                        else:
                            script.play_until(game, game.duration)
                    yield path
                    if not game.over:
                        return
