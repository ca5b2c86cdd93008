"""The moments at which a stage of a pattern can stand, and which of them can follow which."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from rameau_queries.search import structure
from rameau_queries.search.music import ChordSpan, LineNote, Music, SungWord, parse_pitch
from rameau_queries.search.structure import Standing
from rameau_queries.search.vocabulary import sounds_of

_REACH = 64
"""How many moments may lie between two stages."""
_MOST_CHORDS_PASSED = 2
_MOST_BARS = 4
_PROLONGING, _RETURNING = 0.9, 0.7
"""The factors of the score for each harmony that is passed over."""
_NEARER = 0.9999
"""Lets the nearer of two equal moments win, without changing the score that is shown."""


class Moment(NamedTuple):
    """What stands in the parts of a pattern, from a time at which one of them moves."""

    start: float
    end: float
    top: LineNote | None
    bass: LineNote | None
    chord: ChordSpan | None
    word: SungWord | None
    weight: float
    section: int
    """A match stays in one section. A new one starts after a first ending."""

    @property
    def notes(self) -> list[LineNote]:
        return [note for note in (self.top, self.bass) if note]

    @property
    def key(self) -> str | None:
        """The key of what was struck last."""
        items: list[LineNote | ChordSpan] = [*self.notes, *filter(None, [self.chord])]
        return max(items, key=lambda item: item.onset).key if items else None


class Moments:
    """The moments of some parts of a piece, in order.

    `repeats` says whether repeated notes count. With `None` they may be passed over in
    figuration, and where parts are joined.
    """

    def __init__(
        self, music: Music, parts: Collection[str], all_notes: bool, repeats: bool | None
    ) -> None:
        self.has_chords = "chords" in parts
        self.stepwise = "rhythm" in parts or "lyrics" in parts
        """Whether each stage is the very next note, or word."""
        self._all_notes = all_notes = all_notes or self.stepwise
        self.figured = not all_notes and structure.is_figured(music)
        self._is_one_line = len(parts) == 1 and not self.has_chords
        note_by_note = all_notes or (self._is_one_line and not self.figured)
        self._repeats_count = note_by_note or repeats is not None
        self._following: dict[int, list[tuple[int, float]]] = {}
        self._lines: dict[str, list[Standing]] = {}
        for name in line_names(parts):
            line = self._standing(music, name == "bass", all_notes)
            self._lines[name] = structure.without_repeats(line) if repeats is False else line
        self.chords = music.chords
        self._breaks = sorted(
            [chord.onset for chord in music.chords if self.has_chords and not chord.follows]
            + [
                after.onset
                for name in self._lines
                for note, after in pairwise(getattr(music, name))
                if note.ends_line
            ]
        )
        self.all = list(self._at_words(music.words) if "lyrics" in parts else self._at_changes())

    def following(self, index: int) -> list[tuple[int, float]]:
        """Return the moments at which the next stage can stand, each with a factor of the score."""
        if index not in self._following:
            section = self.all[index].section
            reach = range(index + 1, min(index + 1 + _REACH, len(self.all)))
            later = [
                i for i in reach[: 1 if self.stepwise else None] if self.all[i].section == section
            ]
            find = self._in_figuration if self.figured else self._adjacent
            self._following[index] = list(find(self.all[index], later))
        return self._following[index]

    def _standing(self, music: Music, is_bass: bool, all_notes: bool) -> list[Standing]:
        line = music.bass if is_bass else music.top
        if all_notes:
            return structure.every_note(line)
        if self.figured:
            return structure.without_figuration(line, music.chords, is_bass)
        return structure.without_ornaments(line)

    def _at_changes(self) -> Iterator[Moment]:
        moving = list(self._lines.values())[: 1 if self.stepwise else None]
        times = {each.start for line in moving for each in line}
        if self.has_chords and not self.stepwise:
            times.update(chord.onset for chord in self.chords)
        return map(self._at, sorted(times))

    def _at_words(self, words: Sequence[SungWord]) -> Iterator[Moment]:
        """Yield a moment for each word, verse by verse. With a line, only that line's words."""
        verses = defaultdict(list)
        for word in words:
            verses[word.voice, word.verse].append(word)
        for number, verse in enumerate(verses.values()):
            for word in verse:
                moment = self._at(word.onset)._replace(end=word.release, word=word, section=number)
                sung = moment.top if "top" in self._lines else moment.bass
                if self._lines and not (sung and sung.number in word.notes):
                    moment = moment._replace(top=None, bass=None)
                yield moment

    def _at(self, time: float) -> Moment:
        standing: dict[str, Standing] = {}
        for name, line in self._lines.items():
            index = bisect_right(line, time, key=lambda each: each.start)
            if index and line[index - 1].end > time:
                standing[name] = line[index - 1]
        index = bisect_right(self.chords, time, key=lambda chord: chord.onset)
        chord = self.chords[index - 1] if index and self.chords[index - 1].release > time else None
        ends = [each.end for each in standing.values()]
        if chord and self.has_chords:
            ends.append(chord.release)
        top, bass = (standing[name].note if name in standing else None for name in ("top", "bass"))
        weight = min((each.weight for each in standing.values()), default=1)
        latest = max([time, *(each.note.onset for each in standing.values())])
        section = bisect_right(self._breaks, latest)
        return Moment(time, min(ends, default=time), top, bass, chord, None, weight, section)

    def _items(self, moment: Moment) -> tuple[object, ...]:
        return moment.top, moment.bass, moment.chord if self.has_chords else None

    def _sound(self, moment: Moment) -> tuple[object, ...]:
        """Return for each part a value that stays the same while the part does not move on."""
        chord = moment.chord if self.has_chords else None
        harmony = chord and sounds_of(chord.key, chord.harmony)[0][:3]
        notes = moment.top, moment.bass
        return *(n and (n.number if self._repeats_count else n.pitch) for n in notes), harmony

    def _adjacent(self, origin: Moment, later: list[int]) -> Iterator[tuple[int, float]]:
        """Yield the moments up to which no part has moved twice: of those alike, the first.

        A non-chord tone that is passed over is no move, unless all notes are read.
        """
        if self.stepwise:
            yield from ((index, 1) for index in later)
            return
        heard = [{value} - {None} for value in self._sound(origin)]
        seen = set()
        for passed, index in enumerate(later):
            moment = self.all[index]
            sound = self._sound(moment)
            now = [values | ({value} - {None}) for values, value in zip(heard, sound, strict=True)]
            for part, note in enumerate((moment.top, moment.bass, None)):
                if self._all_notes or not (note and structure.is_ornament(note)):
                    heard[part] = now[part]
            if any(len(values) > 2 for values in heard):
                return
            kind = sound, self.has_chords and moment.chord and moment.chord.numeral
            is_new = kind not in seen and self._items(moment) != self._items(origin)
            if is_new and all(len(values) <= 2 for values in now):
                seen.add(kind)
                yield index, _NEARER**passed

    def _in_figuration(self, origin: Moment, later: list[int]) -> Iterator[tuple[int, float]]:
        """Yield what is adjacent in the same harmony, and any moment of the next.

        A harmony is passed over if a part stays as it was, or if it is the chord that follows. So
        is a neighbouring harmony after which a part is as it was, unless there is only one line.
        """
        groups = groupby(later, lambda index: self.all[index].chord or index)
        harmonies = [list(group) for _, group in islice(groups, _MOST_CHORDS_PASSED + 2)]
        if harmonies and origin.chord and self.all[harmonies[0][0]].chord == origin.chord:
            yield from self._adjacent(origin, harmonies.pop(0))
        stays = [any(self._stays(origin, self.all[i]) for i in each) for each in harmonies]
        chords = [self.all[each[0]].chord for each in harmonies]
        factor = 1.0
        for number, harmony in enumerate(harmonies[: _MOST_CHORDS_PASSED + 1]):
            for index in harmony:
                moment = self.all[index]
                is_near = _bar(moment) - _bar(origin) <= _MOST_BARS
                if is_near and self._items(moment) != self._items(origin):
                    yield index, factor
            if not (origin.chord and harmonies[number + 1 :]):
                return
            if stays[number] or _is_same_chord(chords[number], chords[number + 1]):
                factor *= _PROLONGING
            elif stays[number + 1] and not self._is_one_line:
                factor *= _RETURNING
            else:
                return

    def _stays(self, origin: Moment, other: Moment) -> bool:
        for note, later in (origin.top, other.top), (origin.bass, other.bass):
            if note and later and _pitch_class(note.pitch) == _pitch_class(later.pitch):
                return True
        if not (self.has_chords and origin.chord and other.chord):
            return False
        one, two = (sounds_of(c.key, c.harmony)[0] for c in (origin.chord, other.chord))
        return set(one[:3]) <= set(two) or set(two[:3]) <= set(one)


def _is_same_chord(one: ChordSpan | None, two: ChordSpan | None) -> bool:
    """Return whether two labels differ only in a seventh or in figures, as for a suspension."""
    if not (one and two):
        return False
    (members, bass), (others, other_bass) = (sounds_of(c.key, c.numeral) for c in (one, two))
    return members[:3] == others[:3] and bass == other_bass


def line_names(parts: Collection[str]) -> list[str]:
    """Return the lines that a pattern reads. A rhythm is the top line's, if no line is named."""
    named = [name for name in ("top", "bass") if name in parts]
    return named or (["top"] if "rhythm" in parts else [])


@cache
def _pitch_class(pitch: str) -> int:
    return parse_pitch(pitch).midi % 12


def _bar(moment: Moment) -> int:
    return max(item.measure for item in (moment.top, moment.bass, moment.chord) if item)
