"""Keys and scale degrees."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rameau.model.pitch import Interval, PitchClass, accidentals

Mode = Literal["major", "minor"]


@dataclass(frozen=True, slots=True, repr=False)
class Key:
    """A tonic and a mode, written with a capital for major and a small letter for minor."""

    tonic: PitchClass
    mode: Mode

    def __post_init__(self) -> None:
        if not isinstance(self.tonic, PitchClass) or self.mode not in ("major", "minor"):
            raise ValueError('a Key takes a PitchClass and "major" or "minor"; see also Key.parse')

    @staticmethod
    def parse(name: str) -> "Key":
        """Read `G`, `f#` or `Bb`. `b` is B minor and `bb` is B♭ minor."""
        return Key(PitchClass.parse(name), "major" if name[0].isupper() else "minor")

    def degree(self, note: PitchClass) -> str:
        """Return a note's degree against the major scale, in either mode: in A minor, C is `b3`."""
        return degree_name(note.fifths - self.tonic.fifths)

    def holds(self, note: PitchClass) -> bool:
        """Return whether a note is in the key's scale. Minor has both forms of degree 7."""
        fifths = note.fifths - self.tonic.fifths
        return -1 <= fifths <= 5 if self.mode == "major" else -4 <= fifths <= 2 or fifths == 5

    def __add__(self, interval: Interval) -> "Key":
        return Key(self.tonic + interval, self.mode)

    def __str__(self) -> str:
        return str(self.tonic) if self.mode == "major" else str(self.tonic).lower()

    def __repr__(self) -> str:
        return f"<Key {self.tonic} {self.mode}>"


@lru_cache(maxsize=256)
def degree_name(fifths: int) -> str:
    """Return the degree of the note that lies so many fifths above the tonic."""
    return f"{accidentals((fifths + 1) // 7)}{4 * fifths % 7 + 1}"


def scale_step(degree: int, mode: Mode, alteration: int = 0) -> Interval:
    """Return the interval from the tonic up to a degree, 1 to 7, of major or harmonic minor."""
    lowered = mode == "minor" and degree in (3, 6)
    return Interval.of_fifths((2 * degree - 1) % 7 - 1 + 7 * (alteration - lowered))


def degree_of(step: Interval, mode: Mode) -> tuple[int, int]:
    """Return the degree and alteration that `scale_step` turns into this interval."""
    degree = step.steps % 7 + 1
    return degree, (step.fifths - scale_step(degree, mode).fifths) // 7
