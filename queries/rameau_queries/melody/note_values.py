"""Lengths of time, written as note values."""

from fractions import Fraction
from functools import lru_cache

_LONG = Fraction(16)
_NAMES = {_LONG: "long", Fraction(8): "breve"}
_MAX_DOTS = 2


@lru_cache(maxsize=4096)
def note_value(ticks: int, resolution: int) -> str:
    """Return a length as `4` for a quarter note, `8.` for a dotted eighth or `2~8` for a tie.

    An eighth note of a triplet is `8(3)`. `resolution` is the ticks in a quarter note.
    """
    left = Fraction(ticks, resolution)
    tuplet = left.denominator
    while tuplet % 2 == 0:
        tuplet //= 2
    left *= Fraction(tuplet, 2 ** (tuplet.bit_length() - 1))  # 3 in the time of 2, 5 or 7 of 4.
    values = []
    while left:
        base = _LONG
        while base > left:
            base /= 2
        left -= base
        dots = 0
        while dots < _MAX_DOTS and (dot := base / 2 ** (dots + 1)) <= left < 2 * dot:
            left -= dot
            dots += 1
        values.append(_NAMES.get(base, str(4 / base)) + "." * dots)
    return "~".join(values) + (f"({tuplet})" if tuplet > 1 else "")
