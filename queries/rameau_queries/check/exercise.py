"""A piece made ready for the rules: its voices, its harmony and the student's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rameau import Analysis, LeftOut, Note, Phrases, Piece, Problem, warn
from rameau.commands import Layers, collecting, some_of
from rameau.theory import (
    CHOIR,
    PARTLY_CHECKED,
    in_single_voices,
    is_instrument,
    singers,
    without_accompaniment,
)
from rameau_queries.check.divisions import undivided
from rameau_queries.check.findings import the
from rameau_queries.check.reading import read_harmony
from rameau_queries.check.texture import is_plain_writing
from rameau_queries.check.verdicts import Verdict
from rameau_queries.voice_leading.ranges import TEXTBOOK, Range

MAX_VOICES = 64
"""Each pair of voices is compared, so the time grows with their square."""

_CHORD = 3  # Voices.


@dataclass(frozen=True)
class Exercise:
    layers: Layers
    """The analyzers' layers, which owe nothing to the student's labels."""
    piece: Piece
    """The voices, with one note at a time in each and no accompaniment."""
    divided: Sequence[Note]
    """The notes at which a voice divides, where its motion is not checked."""
    reading: Analysis
    """The harmony by which it is judged, over the voices with all their notes."""
    written: Analysis | None
    """The student's labels as they stand."""
    verdicts: Sequence[Verdict]
    has_slips: bool
    """Whether some of the student's labels could not be read."""
    ranges: Mapping[str, Range]
    given: Piece | None
    """The bass or the melody that was set."""

    @staticmethod
    def of(
        layers: Layers, ranges: Mapping[str, Range] = TEXTBOOK, given: Piece | None = None
    ) -> "Exercise":
        """Return a piece as an exercise. Raise `LeftOut` if it has no voices to check."""
        written, slips = _written(layers)
        if layers.sources.sheets == "first":
            layers = Layers(layers.piece, replace(layers.sources, sheets="never"), layers.score)
        with layers.in_use():
            voices = _as_choir(_unaccompanied(layers.piece.in_parts))
            choir, divided = undivided(voices)
        if divided:
            places = some_of([f"{the(note.voice)} at {choir.position(note)}" for note in divided])
            warn(f"where a voice divides it is not checked: {places}")
        reading, verdicts = read_harmony(layers["harmony"].of(voices), written)
        choir = choir if choir.voiced else replace(choir, voiced=True)
        exercise = Exercise(
            layers, choir, divided, reading, written, verdicts, slips, ranges, given
        )
        if exercise.unfinished:
            warn(exercise.unfinished)
        if len(choir.notes_by_voice) >= _CHORD and not exercise.is_chordal:
            why = "modal" if layers.style() == "modal" else "not in plain chords"
            warn(f"it is {why}, so wrong notes, six-fours and retrogressions are not looked for")
        return exercise

    @cached_property
    def analysis(self) -> Analysis:
        """The `reading`, over `piece`."""
        return replace(self.reading, piece=self.layers.piece).of(self.piece)

    @cached_property
    def unfinished(self) -> str | None:
        """Which voices stop before the last bar, in words; `None` if none does."""
        piece = self.piece
        last_bar = piece.bars.bar_at(piece.segments[-1].start)
        stops = [
            f"{the(voice)} stops early, after {piece.position(last)}"
            for voice, (*_, last) in piece.notes_by_voice.items()
            if not voice.is_free and last.end <= last_bar.start
        ]
        return "; ".join(stops) or None

    @property
    def phrases(self) -> Phrases:
        phrases: Phrases = self.layers["phrases"]
        return phrases

    @cached_property
    def is_chordal(self) -> bool:
        """Whether the rules of harmony apply: it is plain tonal writing, in three parts or more."""
        has_chords = len(self.piece.notes_by_voice) >= _CHORD and is_plain_writing(
            self.reading.piece
        )
        return has_chords and self.layers.style() == "tonal"


def _written(layers: Layers) -> tuple[Analysis | None, bool]:
    """Return the student's labels, and whether some are unreadable. Report why any are unused."""
    score, piece = layers.score, layers.piece
    files = score.sheet_files(piece) if score and layers.sources.sheets != "never" else []
    files = [file for file in files if not file.chord_names]
    if not (score and files):
        return None, False
    with collecting():  # Most of them are about how the labels fit, which the findings say better.
        sheet = score.sheet(files[0], piece).as_written()
    if sheet.analysis and sheet.analysis.source == PARTLY_CHECKED:
        warn("its analysis is partly the analyzer's, so no numerals are marked")
        return None, False
    for problem in () if files[0].bundled else sheet.problems:
        warn(problem)
    if files[0].reader and score.labels(piece, "numeral"):
        message = f"the numerals of {sheet.path.name} are marked, and not those in the score"
        warn(Problem(message, hint="remove that file to have those in the score marked"))
    return sheet.analysis, bool(sheet.problems)


def _unaccompanied(piece: Piece) -> Piece:
    """Return four voices without the instruments and the continuo that go with them."""
    piece = without_accompaniment(piece)
    notation = piece.notation
    figured = {notation.staves[a.staff].part for a in notation.annotations if a.kind == "figure"}
    sung = [v for v in piece.notes_by_voice if not (v.part in figured or is_instrument(v))]
    return piece.with_voices(sung.__contains__) if len(sung) == len(CHOIR) else piece


def _as_choir(piece: Piece) -> Piece:
    if (count := len(piece.notes_by_voice)) > MAX_VOICES:
        message = f"it has {count:,} voices, and at most {MAX_VOICES} can be checked"
        raise LeftOut(message, hint="save a copy with fewer parts")
    free = any(voice.is_free for voice in piece.voices)
    one_chord = len(piece.segments) == 1 and len(piece.notes) > len(CHOIR)
    unclear = one_chord or not in_single_voices([n for n in piece.notes if not n.voice.is_free])
    if unclear or free:
        thick = (piece.position(s) for s in piece.segments if len(s.notes) > len(CHOIR))
        where = next((f", as at {position}" for position in thick), "")
        hint = "keep to four notes at a time, or write each line as its own voice"
        if unclear:
            raise LeftOut(f"its chords are not in four parts{where}", hint=hint)
        message = f"it is not in steady parts{where}, so the rules for singers are not all applied"
        warn(Problem(message, hint=hint))
    if len(piece.notes_by_voice) < 2:
        raise LeftOut("it has only one voice" if piece.notes else "it has no notes")
    sung_by = singers(piece)
    voices = tuple(v._replace(name=sung_by.get(v, v.name)) for v in piece.voices)
    if len(set(sung_by.values())) == len(sung_by) and voices != piece.voices:
        piece = replace(piece, notation=replace(piece.notation, voices=voices))
    return piece
