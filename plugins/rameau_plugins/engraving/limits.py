"""Limits on what is engraved, set well above real music. Past them Verovio stalls or crashes."""

from collections.abc import Iterator
from itertools import groupby
from math import gcd

from rameau import RameauError
from rameau_plugins.engraving.layout import Layout

MAX_STAVES = 100
MAX_VOICES = 100
"""On one staff, in one bar."""
MAX_CHORD_NOTES = 50
MAX_GRACE_NOTES = 500
"""In a row."""
MAX_DIVISIONS = 100_000
"""The equal parts into which a quarter note must be divided to time all the notes of a bar."""


def check_limits(layout: Layout, bars: range) -> None:
    """Raise a `RameauError` if some bars of a layout cannot be engraved."""
    name, staves = layout.piece.name, len(layout.staves)
    if not staves:
        raise RameauError(f"{name} has no notes to engrave", hint="check the file")
    if staves > MAX_STAVES:
        message = f"{name} has {staves:,} staves, and at most {MAX_STAVES} can be engraved"
        raise RameauError(message, hint="save a copy with fewer parts")
    for index in bars:
        for count, limit, things in _counts(layout, index):
            if count > limit:
                where = f"bar {layout.bars[index].name} of {name}"
                message = f"{where} has {count:,} {things}, and at most {limit:,} can be engraved"
                raise RameauError(message, hint="show other bars, with --bars")


def _counts(layout: Layout, index: int) -> Iterator[tuple[int, int, str]]:
    """Yield each count of a bar that is limited, with its limit and the name of what is counted."""
    layers, start = layout.layers[index], layout.bars[index].start
    staves = [layer.staff for layer in layers]
    yield max(map(staves.count, set(staves)), default=0), MAX_VOICES, "voices on one staff"
    events = [event for layer in layers for event in layer.events]
    yield max((len(e.tones) for e in events), default=0), MAX_CHORD_NOTES, "notes in one chord"
    runs = (len(list(run)) for grace, run in groupby(events, lambda e: e.grace) if grace)
    yield max(runs, default=0), MAX_GRACE_NOTES, "grace notes in a row"
    divisions = layout.resolution // gcd(layout.resolution, *(e.end - start for e in events))
    yield divisions, MAX_DIVISIONS, "divisions of a quarter note"
