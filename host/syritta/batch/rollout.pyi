from collections.abc import Callable

from syritta.world.world import World
from syritta_core.pilot import Pilot

def roll_out(world: World, pilot: Pilot, on_tick: Callable[[Pilot], object] | None = ...) -> None: ...
