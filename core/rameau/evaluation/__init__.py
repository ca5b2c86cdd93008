"""Analyzers against answer sheets, and analysts against each other."""
