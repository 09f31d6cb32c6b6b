"""All that happens in a tick. No I/O, no clock: times are passed in, as whole microseconds."""
