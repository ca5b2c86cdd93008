from collections.abc import Iterator, Mapping
from typing import Annotated, NamedTuple

from rameau import LeftOut, Note, Piece, Pitch, Voice
from rameau.theory import singers, top_down


class Range(NamedTuple):
    low: Pitch
    high: Pitch

    def __str__(self) -> str:
        return f"{self.low}-{self.high}"


TEXTBOOK = {
    "Soprano": Range(Pitch.parse("C4"), Pitch.parse("G5")),
    "Alto": Range(Pitch.parse("G3"), Pitch.parse("D5")),
    "Tenor": Range(Pitch.parse("C3"), Pitch.parse("G4")),
    "Bass": Range(Pitch.parse("E2"), Pitch.parse("C4")),
}


class VoiceRange(NamedTuple):
    voice: Annotated[Voice, "The voice"]
    singer: Annotated[str | None, "Soprano, Alto, Tenor or Bass, if it is one of them"]
    lowest: Annotated[Pitch, "Its lowest pitch"]
    highest: Annotated[Pitch, "Its highest pitch"]
    textbook: Annotated[Range | None, "The textbook's range, for a singer"]
    struck: Annotated[int, "How many notes it has"]
    below: Annotated[int | None, "Those under the textbook's range"]
    above: Annotated[int | None, "Those over it"]
    lowest_midi: Annotated[int, "The MIDI number of its lowest pitch"]
    highest_midi: Annotated[int, "That of its highest"]


def voice_ranges(piece: Piece) -> Iterator[VoiceRange]:
    """The range of each voice in each piece.

    A voice has a textbook range if it is named for a singer, or is one of four that have no
    chords, no instrument's name and a compass that could be sung.

    Compared by highest, within voice.
    Drawn as ranges from lowest to highest, by voice, within piece, beside textbook.
    """
    piece = piece.in_parts
    sung_by = singers(piece)
    for voice in top_down(piece):
        pitches, singer = [note.pitch for note in piece.notes_by_voice[voice]], sung_by.get(voice)
        low, high, limits = min(pitches), max(pitches), TEXTBOOK.get(singer or "")
        below = sum(pitch.midi < limits.low.midi for pitch in pitches) if limits else None
        above = sum(pitch.midi > limits.high.midi for pitch in pitches) if limits else None
        yield VoiceRange(
            voice, singer, low, high, limits, len(pitches), below, above, low.midi, high.midi
        )


class Outside(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice"]
    pitch: Annotated[Note, "The pitch"]
    side: Annotated[str, "above or below"]
    textbook: Annotated[Range, "The range that it leaves"]


def out_of_range(piece: Piece) -> Iterator[Outside]:
    """Each note outside its singer's textbook range.

    The ranges are soprano C4-G5, alto G3-D5, tenor C3-G4 and bass E2-C4, limits included.
    """
    return outside(piece.in_parts, TEXTBOOK)


def outside(piece: Piece, by_singer: Mapping[str, Range]) -> Iterator[Outside]:
    """Yield the notes that leave their singer's range, in a piece whose voices are lines."""
    ranges = {voice: by_singer[singer] for voice, singer in singers(piece).items()}
    if not ranges:
        raise LeftOut("it has no soprano, alto, tenor or bass")
    for note in piece.notes:
        limits = ranges.get(note.voice)
        if limits and not limits.low.midi <= note.pitch.midi <= limits.high.midi:
            side = "below" if note.pitch.midi < limits.low.midi else "above"
            yield Outside((note,), note.voice, note, side, limits)
