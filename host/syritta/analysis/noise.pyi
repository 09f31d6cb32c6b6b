from syritta.analysis.lines import Lines

class Noise:
    roughness: float
    slow_offset: float
    log_departure_odds: float
    freedom: float
    infinity_deviations: float
    lead_deviations: float
    def __init__(self, lines: Lines) -> None: ...
    def region(self) -> tuple[list[float], list[list[float]]] | None: ...
