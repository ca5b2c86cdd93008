"""The structural notes of a line: those that stand for it, without ornaments and figuration."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

from rameau.theory import MEMBERS
from rameau_queries.search.music import ChordSpan, LineNote, Music, parse_pitch
from rameau_queries.search.vocabulary import sounds_of

_FIGURED_ATTACKS = 2.5
_STABLE_ROLES = {*MEMBERS, "pedal", "added", None}
_LESSER, _LEAST = 0.85, 0.7
"""The weights of notes other than the first chord tone of a harmony."""


class Standing(NamedTuple):
    """A note, and the time for which it stands for its line."""

    start: float
    end: float
    note: LineNote
    weight: float = 1
    """How prominent it is in its harmony, from 0 to 1."""


def is_figured(music: Music) -> bool:
    """Return whether a piece spreads its chords over many attacks, as a sonata does."""
    return bool(music.chords) and music.attacks > _FIGURED_ATTACKS * len(music.chords)


def is_ornament(note: LineNote) -> bool:
    """Return whether a note is a non-chord tone, but not a pedal or an added note."""
    return note.role not in _STABLE_ROLES


def every_note(line: Sequence[LineNote]) -> list[Standing]:
    return [Standing(note.onset, note.release, note) for note in line]


def without_ornaments(line: Sequence[LineNote]) -> list[Standing]:
    """Return a plain line without the non-chord tones that are shorter than its usual note.

    A note stands for those that follow it, and for a rest that is no longer than itself.
    """
    usual = median_low(note.release - note.onset for note in line) if line else 0
    kept: list[Standing] = []
    for note in line:
        if kept and note.onset - kept[-1].end <= kept[-1].note.release - kept[-1].start:
            kept[-1] = kept[-1]._replace(end=note.onset)
        if not is_ornament(note):
            kept.append(Standing(note.onset, note.release, note))
        elif note.release - note.onset > 0.99 * usual:
            kept.append(Standing(note.onset, note.release, note, _LESSER))
        elif kept and kept[-1].end == note.onset:
            kept[-1] = kept[-1]._replace(end=note.release)
    return kept


def without_repeats(line: Sequence[Standing]) -> list[Standing]:
    """Return a line in which a note stands for its repetitions too."""
    kept: list[Standing] = []
    for each in line:
        if kept and kept[-1].note.pitch == each.note.pitch and not kept[-1].note.ends_line:
            note = kept[-1].note._replace(release=each.note.release)
            kept[-1] = kept[-1]._replace(end=each.end, note=note)
        else:
            kept.append(each)
    return kept


def without_figuration(
    line: Sequence[LineNote], chords: Sequence[ChordSpan], is_bass: bool
) -> list[Standing]:
    """Return the prominent chord tones of a line in each harmony, which they share out.

    Where there is no harmony, every note is kept.
    """
    onsets = [note.onset for note in line]
    kept: list[Standing] = []
    done = 0
    for chord in chords:
        first, stop = bisect_left(onsets, chord.onset), bisect_left(onsets, chord.release)
        kept += every_note(line[done:first])
        done = stop
        before = line[first - 1] if first else None
        notes = list(_prominent(before, line[first:stop], chord, is_bass))
        edges = [chord.onset, *(note.onset for note, _ in notes[1:]), chord.release]
        kept += [Standing(edges[i], edges[i + 1], *each) for i, each in enumerate(notes)]
    return kept + every_note(line[done:])


def _prominent(
    before: LineNote | None, struck: Sequence[LineNote], chord: ChordSpan, is_bass: bool
) -> Iterator[tuple[LineNote, float]]:
    """Yield with its weight each chord tone that is first, last, outermost, on a beat or a 7th.

    One that resolves an appoggiatura is on that note's beat. A bass with no chord tone is taken
    as it is, and one that rests stands until the end of its bar.
    """
    tones: list[tuple[LineNote, bool]] = []
    members = sounds_of(chord.key, chord.numeral)[0]
    if before and before.release > chord.onset and parse_pitch(before.pitch).midi % 12 in members:
        tones.append((before, True))
    accented = False
    for note in struck:
        if not is_ornament(note):
            tones.append((note, accented or note.beat.is_integer()))
        accented = is_ornament(note) and note.beat.is_integer()
    if is_bass and not tones:
        if before and (before.release > chord.onset or before.measure == chord.measure):
            tones = [(before, True)]
        if struck and (not tones or struck[0].onset == chord.onset):
            tones = [(struck[0], True)]
    heights = [parse_pitch(note.pitch).midi for note, _ in tones]
    outermost = heights.index((min if is_bass else max)(heights)) if tones else None
    for index, (note, on_beat) in enumerate(tones):
        if index == 0:
            yield note, 1
        elif on_beat or index in (outermost, len(tones) - 1) or note.role == "seventh":
            yield note, _LESSER if on_beat else _LEAST
