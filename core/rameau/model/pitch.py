"""Spelled pitch. Everything is a place on the line of fifths, so G♯ is never A♭."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

_LETTERS = "FCGDAEB"
_NAME = r"([A-Ga-g])(#*|b*)"


def accidentals(alteration: int) -> str:
    """Return sharps for a positive alteration, flats for a negative one."""
    return "#" * alteration + "b" * -alteration


def alteration_of(signs: str) -> int:
    """Return the semitones that a row of sharps and flats adds."""
    return signs.count("#") - signs.count("b")


@dataclass(frozen=True, slots=True, repr=False)
class Interval:
    """A directed, spelled interval: so many fifths up, then so many octaves up."""

    fifths: int
    octaves: int

    @staticmethod
    def parse(name: str) -> "Interval":
        """Read `P5`, `m3`, `A4`, `M10`, or for a step down `M-2` or `-M2`."""
        match = re.fullmatch(r"-?(P|M|m|A+|d+)-?([1-9]\d?)", name)
        if match:
            steps = int(match[2]) - 1
            major = (2 * steps + 1) % 7 - 1
            for fifths in range(major - 28, major + 29, 7):
                up = Interval(fifths, (steps - 4 * fifths) // 7)
                if _quality(fifths) == match[1]:
                    return -up if "-" in name else up
        raise ValueError(f"{name!r} is not an interval such as P5, m3 or M-2")

    @staticmethod
    def of_fifths(fifths: int) -> "Interval":
        """Return the rising interval of less than an octave at that place on the line of fifths."""
        return _interval(fifths, -(4 * fifths // 7))

    @property
    def steps(self) -> int:
        """Lines and spaces travelled: 1 for a second up, -2 for a third down."""
        return 4 * self.fifths + 7 * self.octaves

    @property
    def semitones(self) -> int:
        return 7 * self.fifths + 12 * self.octaves

    @property
    def direction(self) -> int:
        """1 up, -1 down, 0 for a perfect unison."""
        size = self.steps or self.semitones
        return (size > 0) - (size < 0)

    @property
    def simple(self) -> "Interval":
        """The interval without direction or octaves: a twelfth down is `P5`, an octave `P1`."""
        return Interval.of_fifths(self.fifths * self.direction)

    def __neg__(self) -> "Interval":
        return _interval(-self.fifths, -self.octaves)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.fifths + other.fifths, self.octaves + other.octaves)

    def __str__(self) -> str:
        """Return the name. A step down is `M-2`: a spreadsheet would take `-M2` for a formula."""
        if self.direction < 0:
            return f"{_quality(-self.fifths)}{self.steps - 1}"
        return f"{_quality(self.fifths)}{self.steps + 1}"

    def __repr__(self) -> str:
        return f"<Interval {self}>"


_interval = lru_cache(maxsize=4096)(Interval)  # Finding a value is quicker than making it.


def _quality(fifths: int) -> str:
    if abs(fifths) <= 1:
        return "P"
    if abs(fifths) <= 5:
        return "M" if fifths > 0 else "m"
    return ("A" if fifths > 0 else "d") * ((abs(fifths) + 1) // 7)


P1, m2, M2, m3, M3, P4, A4, d5, P5, A5, m6, M6, A6, d7, m7, M7 = map(
    Interval.of_fifths, (0, -5, 2, -3, 4, -1, 6, -6, 1, 8, -4, 3, 10, -9, -2, 5)
)


@dataclass(frozen=True, slots=True, repr=False)
class PitchClass:
    """A note name with no octave. `fifths` is 0 for C, 1 for G and -1 for F."""

    fifths: int

    @staticmethod
    def parse(name: str) -> "PitchClass":
        """Read `C`, `F#` or `Bb`, in either case."""
        match = re.fullmatch(_NAME, name)
        if not match:
            raise ValueError(f"{name!r} is not a note name such as C, F# or Bb")
        return PitchClass(_LETTERS.index(match[1].upper()) - 1 + 7 * alteration_of(match[2]))

    @property
    def letter(self) -> str:
        return _LETTERS[(self.fifths + 1) % 7]

    @property
    def alteration(self) -> int:
        """1 for a sharp, -1 for a flat."""
        return (self.fifths + 1) // 7

    @property
    def tempered(self) -> int:
        """The pitch class number, from 0 for C to 11 for B."""
        return 7 * self.fifths % 12

    def __add__(self, interval: Interval) -> "PitchClass":
        return _pitch_class(self.fifths + interval.fifths)

    def __sub__(self, lower: "PitchClass") -> Interval:
        """Return the simple interval from `lower` up to this note."""
        return Interval.of_fifths(self.fifths - lower.fifths)

    def __str__(self) -> str:
        return self.letter + accidentals(self.alteration)

    def __repr__(self) -> str:
        return f"<PitchClass {self}>"


_pitch_class = lru_cache(maxsize=256)(PitchClass)


@dataclass(frozen=True, slots=True, repr=False)
class Pitch:
    """A note name in an octave. Middle C is C4.

    The octave belongs to the letter, so C♭5 sounds as B4. Pitches sort by sound, then by letter.
    """

    fifths: int
    octave: int
    pitch_class: PitchClass = field(init=False, compare=False)
    position: int = field(init=False, compare=False)
    """Lines and spaces above C0."""
    midi: int = field(init=False, compare=False)
    name: str = field(init=False, compare=False)

    def __post_init__(self) -> None:
        pitch_class = _pitch_class(self.fifths)
        natural = 7 * (self.fifths - 7 * pitch_class.alteration) % 12
        object.__setattr__(self, "pitch_class", pitch_class)
        object.__setattr__(self, "position", 4 * self.fifths % 7 + 7 * self.octave)
        object.__setattr__(self, "midi", 12 * (self.octave + 1) + natural + pitch_class.alteration)
        object.__setattr__(self, "name", f"{pitch_class}{self.octave}")

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(letter: str, alteration: int, octave: int) -> "Pitch":
        """Return the pitch with a capital letter name. Readers may call it often: it is cached."""
        return _pitch(_LETTERS.index(letter) - 1 + 7 * alteration, octave)

    @staticmethod
    def parse(name: str) -> "Pitch":
        """Read `C4`, `F#3` or `Bbb2`."""
        match = re.fullmatch(_NAME + r"(-?\d+)", name)
        if not match:
            raise ValueError(f"{name!r} is not a pitch such as C4 or F#3")
        return Pitch.of(match[1].upper(), alteration_of(match[2]), int(match[3]))

    def __add__(self, interval: Interval) -> "Pitch":
        return _pitch(self.fifths + interval.fifths, (self.position + interval.steps) // 7)

    def __sub__(self, start: "Pitch") -> Interval:
        """Return the directed interval from `start` to this pitch."""
        fifths = self.fifths - start.fifths
        return _interval(fifths, (self.position - start.position - 4 * fifths) // 7)

    def __lt__(self, other: "Pitch") -> bool:
        return (self.midi, self.position) < (other.midi, other.position)

    def __le__(self, other: "Pitch") -> bool:
        return not other < self

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Pitch {self}>"


_pitch = lru_cache(maxsize=4096)(Pitch)
