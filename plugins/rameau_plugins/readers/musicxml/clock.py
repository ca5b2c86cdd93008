"""Time within a MusicXML bar, where durations may be rounded.

Programs count in a fixed number of divisions to the quarter, such as 480 or 256, and round what
those cannot express: a septuplet sixteenth becomes 69/480. The printed value gives the true length
of a note, but `<backup>` and `<forward>` have no printed value, so where they lead is inferred.
"""

from functools import lru_cache

from rameau import Value

_FINE_DIVISIONS = 96
"""With fewer divisions than this, one of them is a real duration and not a rounding error."""

_GRIDS = (1, 2, 4, 3, 8, 6, 16, 12, 5, 7, 10, 9, 14, 32, 24, 20, 28, 18, 11, 13, 15)
"""The parts into which a quarter is divided, likeliest first."""


@lru_cache(maxsize=1024)
def true_length(stated: int, value: Value | None, division: int, resolution: int) -> int:
    """Return the ticks that a note lasts: as stated, unless that is its printed value rounded."""
    if value is None:
        return stated
    printed = int(value.length * resolution)
    error = abs(printed - stated)
    if printed % division and error < division:
        return printed
    fine = resolution >= _FINE_DIVISIONS * division
    if fine and error <= 8 * division and (8 if value.tuplet else 32) * error <= printed:
        return printed
    return stated


class Clock:
    """The position in one bar of one part, both as the file counts it and as it truly is."""

    __slots__ = ("_visited", "now", "overshot", "resolution", "stated")

    def __init__(self, resolution: int) -> None:
        self.resolution = resolution
        self.now = 0
        self.stated = 0
        self.overshot = False
        """Whether a jump went back past the bar line, where it was stopped."""
        self._visited = {0: 0}

    def advance(self, stated: int, length: int, division: int | None = None) -> int:
        """Advance past a note and return its length, which is unrounded if `division` is given."""
        if division and length and self.resolution >= _FINE_DIVISIONS * division:
            length = max(0, self._nearest(self.now + length, division, 0) - self.now) or length
        self.stated += stated
        self.now += length
        self._visited[self.stated] = self.now
        return length

    def jump(self, distance: int, division: int) -> None:
        """Move back or forward by a distance that may be true, rounded, or a sum of roundings."""
        target = self.now + distance
        self.stated += distance
        if target == 0:
            self.now = self.stated = 0
        elif self.stated in self._visited:
            self.now = self._visited[self.stated]
        elif self.resolution >= _FINE_DIVISIONS * division:
            self.now = self._nearest(target, division, abs(self.stated - target))
        else:
            self.now = target
        if self.now < 0:
            self.now, self.stated, self.overshot = 0, 0, True

    def _nearest(self, target: int, division: int, drift: int) -> int:
        """Return the likeliest moment that could have been rounded to `target`."""
        if target * 32 % self.resolution == 0:
            return target
        for parts in _GRIDS:
            step, remainder = divmod(self.resolution, parts)
            if not remainder:
                nearest = (target + step // 2) // step * step
                if abs(nearest - target) < division + drift:
                    return nearest
        return target
