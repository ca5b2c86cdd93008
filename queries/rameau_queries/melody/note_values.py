"""Lengths of time, written as note values."""

from fractions import Fraction
from functools import lru_cache

from rameau import Meter

_LONG = Fraction(16)
_NAMES = {_LONG: "long", Fraction(8): "breve"}
_MAX_DOTS = 2


@lru_cache(maxsize=4096)
def note_value(ticks: int, resolution: int, meter: Meter) -> str:
    """Return a length as `4` for a quarter note, `8.` for a dotted eighth or `2~8` for a tie.

    An eighth note of a triplet is `8(3)`. In a compound metre a tie begins with whole beats, as
    `4.~4` does. `resolution` is the ticks in a quarter note.
    """
    length = Fraction(ticks, resolution)
    tuplet = length.denominator
    while tuplet % 2 == 0:
        tuplet //= 2
    if tuplet > 1:
        normal = 2 ** (tuplet.bit_length() - 1)  # 3 in the time of 2, 5 or 7 in that of 4.
        return "~".join(_values(length * tuplet / normal)) + f"({tuplet})"
    values = _values(length)
    is_compound = meter.beats != meter.numerator and meter.denominator.bit_count() == 1
    if is_compound and len(values) > 1:
        rest = length % (meter.length / meter.beats)
        dotted = _values((length - rest) * 2 / 3, max_dots=0)
        values = [f"{value}." for value in dotted] + _values(rest)
    return "~".join(values)


def _values(length: Fraction, max_dots: int = _MAX_DOTS) -> list[str]:
    """Return the values that add up to some quarter notes, the longest first."""
    values = []
    while length:
        base = _LONG
        while base > length:
            base /= 2
        length -= base
        dots = 0
        while dots < max_dots and (dot := base / 2 ** (dots + 1)) <= length < 2 * dot:
            length -= dot
            dots += 1
        values.append(_NAMES.get(base, str(4 / base)) + "." * dots)
    return values
