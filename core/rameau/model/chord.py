"""Chords by name, in no key."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from rameau.model.pitch import A5, M3, M7, P1, P5, Interval, PitchClass, accidentals, d5, d7, m3, m7

MEMBERS = ("root", "third", "fifth", "seventh")


class Triad(StrEnum):
    """A chord without its seventh. Analysts also write ø for a plain diminished triad."""

    MAJOR = "major"
    MINOR = "minor"
    DIMINISHED = "diminished"
    HALF_DIMINISHED = "half-diminished"
    AUGMENTED = "augmented"
    NO_THIRD = "no third"
    ITALIAN = "Italian sixth"
    GERMAN = "German sixth"
    FRENCH = "French sixth"
    SWISS = "Swiss sixth"

    @property
    def is_augmented_sixth(self) -> bool:
        return self.endswith("sixth")


_d3, _dd5 = Interval.parse("d3"), Interval.parse("dd5")
_STACKS: dict[Triad, tuple[Interval, ...]] = {
    Triad.MAJOR: (P1, M3, P5),
    Triad.MINOR: (P1, m3, P5),
    Triad.DIMINISHED: (P1, m3, d5),
    Triad.HALF_DIMINISHED: (P1, m3, d5),
    Triad.AUGMENTED: (P1, M3, A5),
    Triad.NO_THIRD: (P1, P5),
    Triad.ITALIAN: (P1, _d3, d5),
    Triad.GERMAN: (P1, _d3, d5, d7),
    Triad.FRENCH: (P1, M3, d5, m7),
    Triad.SWISS: (P1, m3, _dd5, d7),
}
_QUALITIES: dict[tuple[Triad, Interval | None], str] = {
    (Triad.HALF_DIMINISHED, None): "diminished",
    (Triad.MAJOR, m7): "dominant seventh",
    (Triad.MAJOR, M7): "major seventh",
    (Triad.MINOR, m7): "minor seventh",
    (Triad.MINOR, M7): "minor-major seventh",
    (Triad.DIMINISHED, d7): "diminished seventh",
    (Triad.DIMINISHED, m7): "half-diminished seventh",
    (Triad.HALF_DIMINISHED, m7): "half-diminished seventh",
    (Triad.AUGMENTED, m7): "augmented seventh",
    (Triad.AUGMENTED, M7): "augmented major seventh",
}
SIGNS = {
    Triad.MAJOR: "",
    Triad.MINOR: "m",
    Triad.DIMINISHED: "°",
    Triad.HALF_DIMINISHED: "ø",
    Triad.AUGMENTED: "+",
    Triad.NO_THIRD: "!",
}
SIXTH_NAMES = {Triad.ITALIAN: "It", Triad.GERMAN: "Ger", Triad.FRENCH: "Fr", Triad.SWISS: "Sw"}


def stack(triad: Triad, seventh: Interval | None) -> tuple[Interval, ...]:
    """Return the intervals from a chord's root to each of its members."""
    return (*_STACKS[triad], seventh) if seventh else _STACKS[triad]


class _Members(NamedTuple):
    spelled: dict[PitchClass, str]
    by_sound: dict[int, str]


@lru_cache(maxsize=4096)
def _members(root: int, triad: Triad, seventh: int | None, fifth: int | None) -> _Members:
    """Return a chord's members. Its root and intervals are in fifths, which are quick to hash."""
    steps = stack(triad, None if seventh is None else Interval.of_fifths(seventh))
    altered = (
        Interval.of_fifths(fifth) if fifth is not None and up.steps == 4 else up for up in steps
    )
    spelled = {PitchClass(root) + up: MEMBERS[up.steps // 2] for up in altered}
    return _Members(spelled, {note.tempered: member for note, member in spelled.items()})


@dataclass(frozen=True, slots=True, repr=False)
class Chord:
    """A root, a triad, and optionally a seventh and the bass.

    An augmented sixth's root is the bottom of its stack of thirds: F♯ for A♭–C–F♯. It is `None`
    where a sheet names only the kind of sixth.
    """

    root: PitchClass | None
    triad: Triad
    seventh: Interval | None = None
    bass: PitchClass | None = None
    ninth: bool = False
    fifth: Interval | None = None
    """An altered fifth that no kind of triad has with its third, as in V7[b5]."""

    @staticmethod
    def stacked(root: PitchClass, intervals: Sequence[Interval], inversion: int) -> "Chord | None":
        """Return the chord with these intervals, or `None` if its third is not major or minor."""
        _, third, fifth, *sevenths = intervals
        bass, seventh = root + intervals[inversion], next(iter(sevenths), None)
        for triad in Triad.MAJOR, Triad.MINOR, Triad.DIMINISHED, Triad.AUGMENTED:
            if _STACKS[triad] == (P1, third, fifth):
                return Chord(root, triad, seventh, bass)
        plain = {M3: Triad.MAJOR, m3: Triad.MINOR}.get(third)
        return Chord(root, plain, seventh, bass, fifth=fifth) if plain else None

    @property
    def members(self) -> dict[PitchClass, str]:
        """Each note of the chord, and whether it is the root, third, fifth or seventh."""
        return self._members().spelled.copy()

    @property
    def by_sound(self) -> dict[int, str]:
        """The `members` by pitch class number, 0 to 11, since scores respell chromatic chords."""
        return self._members().by_sound.copy()

    def _members(self) -> _Members:
        root, seventh, fifth = self.root, self.seventh, self.fifth
        if not root:
            return _Members({}, {})
        return _members(root.fifths, self.triad, seventh and seventh.fifths, fifth and fifth.fifths)

    @property
    def quality(self) -> str:
        """The quality in words: "minor", "dominant seventh", "German sixth"."""
        plain = f"{self.triad} with {self.seventh}" if self.seventh else self.triad.value
        quality = _QUALITIES.get((self.triad, self.seventh), plain)
        return f"{quality} with {self.fifth}" if self.fifth else quality

    @property
    def inversion(self) -> int | None:
        """0 for root position, up to 3; `None` if the bass is unknown or foreign to the chord."""
        member = self._members().spelled.get(self.bass) if self.bass else None
        return MEMBERS.index(member) if member else None

    def __str__(self) -> str:
        if self.triad.is_augmented_sixth:
            return f"{SIXTH_NAMES[self.triad]}+6"
        usual = d7 if self.triad is Triad.DIMINISHED else m7
        sevenths: dict[Interval | None, str] = {None: "", M7: "maj7", d7: "7-", usual: "7"}
        seventh = sevenths.get(self.seventh, "m7") + (".9" if self.ninth else "")
        fifth = f"({accidentals((self.fifth.fifths - P5.fifths) // 7)}5)" if self.fifth else ""
        bass = f"/{self.bass}" if self.bass and self.bass != self.root else ""
        return f"{self.root}{SIGNS[self.triad]}{seventh}{fifth}{bass}"

    def __repr__(self) -> str:
        return f"<Chord {self}>"
