"""What the models leave out of their labels, taken from the notes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rameau import Chord, Label, Piece, Segment
from rameau_plugins.thesis.figuring import figured
from rameau_plugins.thesis.folding import folded


def finish(task: str, labels: Sequence[Label | None], piece: Piece) -> list[Label | None]:
    """A numeral gets its figures and its home key, and a name its bass or its non-chord tones."""
    if task == "functional":
        return folded(figured(labels, piece), piece)
    chords = [label.chord if label else None for label in labels]
    around = zip(_latest(chords), reversed(_latest(reversed(chords))), strict=True)
    return [
        label and _completed(label, segment, filter(None, near))
        for label, segment, near in zip(labels, piece.segments, around, strict=True)
    ]


def _latest(chords: Iterable[Chord | None]) -> list[Chord | None]:
    latest = None
    return [latest := chord or latest for chord in chords]


def _completed(label: Label, segment: Segment, near: Iterable[Chord]) -> Label:
    """The notes to blame are the fewest, and not the bass, that the chord before or after lacks."""
    if label.chord:
        return Label(chord=replace(label.chord, bass=segment.bass.pitch_class))
    notes = label.non_chord_tones
    foreign = (tuple(note for note in notes if note not in chord.members) for chord in near)
    fewest = min(filter(None, foreign), key=lambda own: (len(own), notes[0] in own), default=notes)
    return Label(non_chord_tones=fewest)
