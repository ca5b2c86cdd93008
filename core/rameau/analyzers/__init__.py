"""Choosing analyzers, training them and running them."""
