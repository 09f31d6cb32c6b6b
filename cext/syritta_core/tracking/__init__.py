"""The parts of `syritta_core.perception`. docs/tracking.md explains the method."""
