"""The one world model, shared by the batch simulator and the device emulators."""

from pathlib import Path

BUILT_IN = Path(__file__).parent / "scenarios"


def built_in_names() -> list[str]:
    """The scenarios. Here, so that `--help` can list them without loading numpy."""
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))
