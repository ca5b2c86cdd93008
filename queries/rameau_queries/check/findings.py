"""A breach of a rule, and helpers for wording it."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from rameau import Chord, Interval, Key, Label, Note, PitchClass, Voice

_SIZES = "unison second third fourth fifth sixth seventh octave ninth tenth eleventh twelfth"
_QUALITIES = {
    "A": "an augmented",
    "d": "a diminished",
    "M": "a major",
    "m": "a minor",
    "P": "a perfect",
}


class Finding(NamedTuple):
    notes: tuple[Note, ...]
    voices: Annotated[str, "The voices concerned"]
    finding: Annotated[str, "What is wrong"]
    kind: Annotated[str, "Tells the milder cases of a rule from the plain ones"] = "plain"
    ticks: tuple[int, int] | None = None
    rule: Annotated[str, "The name by which it is switched off"] = ""

    @property
    def start(self) -> int:
        return self.ticks[0] if self.ticks else self.notes[0].start


def the(voice: Voice) -> str:
    return f"the {voice.name.lower()}"


def names(*voices: Voice) -> str:
    return ", ".join(voice.name for voice in voices)


def note_names(notes: tuple[Note, ...]) -> str:
    return "–".join(str(note.pitch.pitch_class) for note in notes)


def in_words(interval: Interval) -> str:
    steps, sizes = abs(interval.steps), _SIZES.split()
    if steps >= len(sizes):
        return "more than a twelfth"
    return f"{_QUALITIES[str(interval)[0]]} {sizes[steps]}"


def chord_notes(chord: Chord) -> str:
    return "–".join(map(str, chord.members))


def spelled(note: PitchClass) -> str:
    """Return a note's name where its accidental is the point: `F#`, or `F natural`."""
    return str(note) if note.alteration else f"{note} natural"


def in_key(label: Label) -> str:
    """Return a text such as `V7 in B minor`, or the name of a chord that has no numeral."""
    return (
        f"{label.figure} in {key_in_words(label.key)}" if label.figure and label.key else str(label)
    )


def key_in_words(key: Key) -> str:
    return f"{key.tonic} {key.mode}"


def listed(texts: Sequence[str]) -> str:
    """Return `a, b and c`."""
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
