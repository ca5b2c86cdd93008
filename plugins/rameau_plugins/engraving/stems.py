"""The direction of stems where several layers share a staff."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import fmean

from rameau_plugins.engraving.events import Event

_MOST_COMPARED = 8  # Layers. The stems of more cannot be kept apart, and only alternate.


def stems_up(layers: Sequence[Sequence[Event]]) -> list[bool]:
    """Return whether each layer of one staff and bar has its stems up, given its events.

    Two layers go up and down, even if they cross. Of more, each points away from those that sound
    with it, or from the nearest if it lies between them.
    """
    notes = [[event for event in events if event.tones] for events in layers]
    directions = [index % 2 == 0 for index in range(len(layers))]
    if not 2 < len(layers) <= _MOST_COMPARED:
        return directions
    for index, in_layer in enumerate(notes):
        gaps = [
            gap or other - index
            for other, events in enumerate(notes)
            if other != index and (gap := _height_above(in_layer, events)) is not None
        ]
        if gaps:
            directions[index] = min(gaps, key=abs) > 0
    return directions


def _height_above(events: Sequence[Event], others: Sequence[Event]) -> float | None:
    """Return the mean steps from `others` up to the events that sound with them, if any do."""
    steps: list[float] = []
    for event in events:
        first = bisect_right(others, event.start, key=lambda other: other.end)
        last = bisect_left(others, event.end, key=lambda other: other.start)
        steps += (_height(event) - _height(other) for other in others[first:last])
    return fmean(steps) if steps else None


def _height(event: Event) -> float:
    return (event.tones[0].pitch.position + event.tones[-1].pitch.position) / 2
