"""Music as immutable values, on the standard library alone."""
