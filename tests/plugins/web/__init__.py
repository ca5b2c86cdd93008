"""A package, so that its tests can share fixtures that end with them."""
