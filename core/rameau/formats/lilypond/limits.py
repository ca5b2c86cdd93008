"""The limits that LilyPond input has beside those of `rameau.base.limits`."""

from rameau.base.limits import MAX_NESTING, MAX_NOTES

MAX_TEXT_BYTES = 5_000_000
"""The size of a file with all that it includes."""

MAX_TOKENS = 1_000_000
"""Words, numbers and signs in a file with all that it includes."""

MAX_INCLUDES = 1_000

MAX_STEPS = 2 * MAX_NOTES
"""Notes and commands in all scores of a file; likewise, steps in expanding its functions."""

MAX_FAULTS = 100
"""Scores and variables of one file that cannot be read."""

FAULT_COST = MAX_STEPS // MAX_FAULTS
"""The steps that a fault counts for if it is tolerated, since its message is slow to make."""

MAX_SCORES = 5_000

MAX_VOICES = 500
"""Voices in one score."""


MAX_LABEL_LENGTH = 100
"""Characters of a syllable, or of a text that is tied to a note."""

MAX_NUMBER = 10**9
"""The largest count, multiplier, or number of ticks in a quarter note."""

MAX_OCTAVES = 12
"""Octaves from middle C, up or down."""

MAX_WARNINGS = 5
"""Warnings of one kind, for one score."""


SPLIT_HINT = "save each movement as a file of its own"
TOO_DEEP = f"the music is nested too deeply; the limit is {MAX_NESTING} levels"
TOO_DEEP_HINT = "look for braces that are never closed, or a function that calls itself"

SUFFIXES = (".ly", ".ily", ".lyi", ".lyp", ".lyr", ".lily", ".lyinc")
"""Those of the files that a score may include."""
