from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Annotated, Literal, NamedTuple

from rameau import Analysis, Key, Lines, Note, Phrases, Piece, Voice
from rameau_queries.melody.choosing_lines import LinesOption, chosen_lines


class Ngram(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    voice: Annotated[Voice, "The line of its first note"]
    phrase: Annotated[int | None, "The number of its phrase; NULL with --across-phrases"]
    key: Annotated[Key | None, "The local key at its first note: G for G major, g for G minor"]
    mode: Annotated[str | None, "That key's mode"]
    ngram: Annotated[str, "The intervals, such as [2 2 -3], or the degrees"]


def melodic_ngrams(
    piece: Piece,
    all_lines: Lines,
    phrases: Phrases,
    analysis: Analysis,
    *,
    length: Annotated[int, "Intervals, or degrees, in a run", range(1, 33)] = 3,
    of: Annotated[
        Literal["intervals", "qualities", "semitones", "degrees"],
        "Write C D E C as [2 2 -3], as M2 M2 M-3, as [2 2 -4] or as 1 2 3 1",
    ] = "intervals",
    lines: LinesOption = "top",
    repetitions: Annotated[bool, "Take a repeated note as one long note"] = True,
    across_rests: Annotated[bool, "Let a run go on after a rest"] = False,
    across_phrases: Annotated[bool, "Ignore the phrases, as imitative voices do"] = False,
) -> Iterator[Ngram]:
    """Runs of melodic intervals, or of scale degrees, within a phrase of the top line.

    Every note starts a run, so runs overlap. Intervals are diatonic: 2 is any second up, -3 a third
    down and 1 a repeated note. The brackets keep a spreadsheet from taking a run for a formula.
    A tie is no repetition. A run stops at a rest and at the end of a first ending, and one of
    degrees also at a change of key. Notes between two phrases are in no run.
    For Renaissance polyphony, give --lines all --across-phrases: then rests divide each voice.
    Counted by ngram.
    """
    size = length if of == "degrees" else length + 1
    found: dict[Note, Ngram] = {}  # By first note, since two phrases may share some notes.
    for line in chosen_lines(all_lines, lines):
        parts = {n: line.within(phrase) for n, phrase in enumerate(phrases, 1)}
        for number, part in [(None, line)] if across_phrases else parts.items():
            for stretch in _stretches(part, all_lines.in_parts, across_rests):
                notes = stretch if repetitions else _without_repetitions(stretch)
                keys = [label.key if label else None for label in map(analysis.label_of, notes)]
                names = _names(notes, keys, of)
                for first in range(len(notes) - size + 1):
                    run, key = tuple(notes[first : first + size]), keys[first]
                    if of == "degrees" and (not key or len(set(keys[first : first + size])) > 1):
                        continue
                    text = " ".join(names[first : first + length])
                    text = f"[{text}]" if of in ("intervals", "semitones") else text
                    ticks, mode = (run[0].start, run[-1].end), key.mode if key else None
                    found[run[0]] = Ngram(run, ticks, run[0].voice, number, key, mode, text)
    yield from sorted(found.values(), key=lambda ngram: ngram.notes[0].number)


def _stretches(notes: Sequence[Note], piece: Piece, across_rests: bool) -> Iterator[list[Note]]:
    """Yield the notes, divided at rests and where a later ending begins."""
    later_endings = sorted(piece.bars.jumps)
    stretch = list(notes[:1])
    for before, note in pairwise(notes):
        rests = before.end < note.start and not piece.is_held(before)
        jumps = bisect(later_endings, before.start) != bisect(later_endings, note.start)
        if jumps or (rests and not across_rests):
            yield stretch
            stretch = []
        stretch.append(note)
    yield stretch


def _without_repetitions(notes: Sequence[Note]) -> list[Note]:
    return [next(repeated) for _, repeated in groupby(notes, lambda note: note.pitch)]


def _names(notes: Sequence[Note], keys: Sequence[Key | None], of: str) -> list[str]:
    """Return the degree of each note, or the interval from each to the next."""
    pitches = [note.pitch for note in notes]
    if of == "degrees":
        pairs = zip(keys, pitches, strict=True)
        return [key.degree(pitch.pitch_class) if key else "" for key, pitch in pairs]
    if of == "qualities":
        return [str(end - start) for start, end in pairwise(pitches)]
    if of == "semitones":
        return [str(end.midi - start.midi) for start, end in pairwise(pitches)]
    steps = (end.position - start.position for start, end in pairwise(pitches))
    return [str(step + 1 if step >= 0 else step - 1) for step in steps]
