"""The score as it is written: what a reader produces, and what an engraver needs.

Times are in the ticks of the bar map. `Piece` derives the sounding notes from this.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal, NamedTuple

from rameau.base.problems import Place
from rameau.model.bars import BarMap
from rameau.model.pitch import Interval, Pitch, PitchClass

VoiceKind = Literal["written", "part", "outer", "inner"]


class Voice(NamedTuple):
    """A line of notes or chords. Its name is unique in the piece."""

    name: str
    part: str
    """The instrument or singer that it belongs to."""
    kind: VoiceKind = "written"
    """In `Piece.in_parts`, a line that was found is a `part`, as one player or singer would have
    it; or, in a free texture such as a piano's, an `outer` or an `inner` line."""

    @property
    def is_free(self) -> bool:
        """Whether it is a line of a free texture, which comes and goes."""
        return self.kind in ("outer", "inner")

    def __str__(self) -> str:
        return self.name


class Staff(NamedTuple):
    """Five lines. The two staves of a piano have the same part."""

    part: str


class Value(NamedTuple):
    """A printed note value, which need not be the time that the note takes."""

    base: Fraction
    """In quarter notes: 2 for a half note."""
    dots: int = 0
    tuplet: tuple[int, int] | None = None
    """(3, 2) for three in the time of two. Nested tuplets are multiplied."""

    @property
    def length(self) -> Fraction:
        actual, normal = self.tuplet or (1, 1)
        return self.base * (2 - Fraction(1, 2**self.dots)) * normal / actual


class Written(NamedTuple):
    """One note head or rest. The heads of a chord share their start and voice."""

    start: int
    end: int
    """Equal to `start` for a grace note, and only for one."""
    pitch: Pitch | None
    """As written; `None` for a rest."""
    voice: int
    """An index into `Notation.voices`."""
    staff: int
    """An index into `Notation.staves`."""
    value: Value | None = None
    place: Place | None = None
    tie_start: bool = False
    """Tied to a note of the same pitch that starts as it ends."""
    tie_stop: bool = False
    """Marked as the end of a tie. Only a tie from another voice needs this to be followed."""
    fermata: bool = False
    slur_starts: int = 0
    slur_stops: int = 0
    tuplet_start: bool = False
    tuplet_stop: bool = False
    transposition: Interval | None = None
    """From written to sounding pitch, on a transposing instrument."""
    silent: bool = False
    """Printed but not played: a cue, or the tablature copy of a note on another staff."""
    lyrics: tuple[str, ...] = ()
    """A syllable of each verse. One that its word goes on from ends in a hyphen."""
    sounds_at: tuple[Interval, ...] = ()
    """From its concert pitch to each that is heard, for a harmonic or a part doubled in octaves."""

    @property
    def grace(self) -> bool:
        return self.start == self.end


make_head: Callable[[Iterable[object]], Written] = partial(tuple.__new__, Written)
"""Returns the head with these values of all its fields. It is thrice as fast as `Written._make`."""


class Clef(NamedTuple):
    start: int
    staff: int
    sign: str
    """"G", "F", "C", "TAB" or "percussion"."""
    line: int
    """Counted from the bottom line, 1."""
    octaves: int = 0
    """-1 for the tenor's G clef. It changes where notes are drawn, not their pitch."""

    @property
    def name(self) -> str:
        """The sign and the line, as kern spells them: `C1`, `F4`, and `Gv2` for the tenor's."""
        return f"{self.sign}{'v' * -self.octaves}{'^' * self.octaves}{self.line}"


class KeySignature(NamedTuple):
    start: int
    staff: int
    sharps: int
    """As written; negative for flats."""
    mode: str | None = None
    """As the file names it: "major", "minor", "dorian" and so on."""
    tonic: PitchClass | None = None
    """As written, where the file names one that does not follow from `sharps` and `mode`."""


class Annotation(NamedTuple):
    """Something that is written at one moment of a staff, beside the notes.

    | Kind | Text |
    |---|---|
    | `figure` | A figured bass from the top down, such as `6 5`, `#`, `7b`, `6\\` or `_ 3` |
    | `symbol` | A chord symbol at written pitch, such as `F#m7/A` |
    | `numeral` | An analyst's label, as RomanText (`G: V65/V`) or DCML (`G.I{`) spells it |
    | `text` | Other words, which may turn out to be numerals or chord symbols |
    | `phrase` | `{` at the onset of a phrase's first note or rest, and `}` at that of its last |

    Rameau takes the last three out of the piece when it loads it, so that no analyzer sees them.
    """

    start: int
    staff: int
    kind: Literal["figure", "symbol", "numeral", "text", "phrase"]
    text: str
    place: Place | None = None


@dataclass(frozen=True, repr=False)
class Notation:
    """One score of a file. Voices and staves run from the top down.

    `written` may be in any order, except that the grace notes of a voice are in playing order.
    """

    bars: BarMap
    voices: tuple[Voice, ...]
    staves: tuple[Staff, ...]
    written: tuple[Written, ...]
    clefs: tuple[Clef, ...] = ()
    key_signatures: tuple[KeySignature, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    """In order of time."""

    def __post_init__(self) -> None:
        if not all(isinstance(signature.sharps, int) for signature in self.key_signatures):
            raise TypeError("write KeySignature(start, staff, sharps, mode), with sharps as an int")

    def __repr__(self) -> str:
        return f"<Notation: {len(self.staves)} staves, {len(self.bars)} bars>"
