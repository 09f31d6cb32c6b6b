"""What the player reads and sees. Nothing here may hint at camouflage: players must not know the purpose."""

from dataclasses import replace

import numpy as np
import pygame

from syritta.game.factors import Factors
from syritta.game.observer import Script, click_on
from syritta.game.rules import MAX_BONUS, POINTS, Game
from syritta.game.scene import Scene
from syritta.game.stimulus import Stimulus, launch_movers

INSTRUCTIONS = f"""You fly down a straight tunnel full of identical spheres.
Most hang still: these are decoys. Some fly at you: these are movers.
No mover sets off once you have passed it.
Move the mouse to look, and click to shoot.

{POINTS["shot"]:+} for shooting a mover (green flash)
{POINTS["decoy"]:+} for shooting a decoy (red flash)
{POINTS["hit"]:+} when a mover hits you (white flash)
Up to {MAX_BONUS} bonus points for shooting early

Shoot whatever moves, at once. Leave the rest alone."""

# The step until which each caption stands.
CAPTIONS = {
    16: "Watch for a sphere that moves...",
    24: f"A mover is shot: {POINTS['shot']:+}",
    34: f"A decoy is shot: {POINTS['decoy']:+}",
    56: "A mover that is left alone...",
    64: f"...hits you: {POINTS['hit']:+}",
}


def demonstration(factors: Factors) -> tuple[Game, Script]:
    """The same for every player. Its movers fly straight, so that it trains nobody to see camouflage."""
    decoys = np.array(
        [[230, 110, -35], [290, -45, -25], [370, 70, -45], [420, -150, 30], [560, 90, 50], [680, -60, -70]],
        float,
    )
    movers = launch_movers("straight", {0: 4, 2: 28}, decoys)
    game = Game(Stimulus(replace(factors, steps=max(CAPTIONS)), 0, decoys, movers))
    return game, Script([click_on(movers[0].at(16.0), 16, game.rate), click_on(decoys[1], 24, game.rate)])


class Screens:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        self._font = pygame.font.Font(None, surface.get_height() // 29)
        self._font.align = pygame.FONT_CENTER
        self._rendered: dict[str, pygame.Surface] = {}

    def playing(self, scene: Scene, game: Game, label: str = "") -> None:
        self._view(scene, game)
        self._text(f"{label}Score {game.points}", top=0.01)

    def instructions(self, scene: Scene, demo: Game, participant: str) -> None:
        self._view(scene, demo)
        self._text(INSTRUCTIONS, top=0.01)
        caption = next((text for until, text in CAPTIONS.items() if demo.step < until), "")
        self._text(f"Demonstration\n{caption}", top=0.78)
        self._text(f"Player {participant}. Click to start, or press Esc to leave.", top=0.93)

    def score(self, game: Game) -> None:
        self.surface.fill(game.stimulus.factors.background_colour)
        self._text(
            f"Score {game.points + game.bonus:.1f}\n\n"
            f"Movers shot: {game.counts['shot']} of {len(game.stimulus.movers)}\n"
            f"Decoys shot: {game.counts['decoy']}\n"
            f"Hits taken: {game.counts['hit']}\n"
            f"Speed bonus: {game.bonus:.1f}\n\n"
            "Press Space to play again, or Esc to leave.",
            top=0.35,
        )

    def _view(self, scene: Scene, game: Game) -> None:
        blasts = [(explosion, explosion.progress(game.time)) for explosion in game.explosions]
        scene.draw(game.step, game.yaw, game.pitch, game.spheres(), blasts)

    def _text(self, text: str, top: float) -> None:
        """On a dark panel, so that it can be read on any background."""
        if text not in self._rendered:
            self._rendered[text] = self._font.render(text, True, "#e6e6e6")
        image = self._rendered[text]
        width, height = self.surface.get_size()
        place = image.get_rect(midtop=(width // 2, int(top * height) + 4))
        self.surface.fill("#10121c", place.inflate(16, 8))
        self.surface.blit(image, place)
