"""A piece set out in bars, staves and layers, as every format of notation needs it."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from rameau import Bar, Clef, Interval, Note, Piece, Value, Written
from rameau.theory import CHOIR, bar_ticks, top_down, with_resumed
from rameau_plugins.engraving.annotations import Annotations
from rameau_plugins.engraving.events import Event, Tone, is_printable, mark_groups, note_values
from rameau_plugins.engraving.staves import staves_of
from rameau_plugins.engraving.stems import stems_up
from rameau_plugins.engraving.underlay import underlay

_GRACE = Value(Fraction(1, 2))


class Layer(NamedTuple):
    """One voice in one bar, from bar line to bar line."""

    line: int
    """An index that is the same from bar to bar. A voice whose notes overlap has several."""
    staff: int
    """The staff that holds most of its events."""
    events: list[Event]

    @property
    def sounds(self) -> bool:
        return any(event.tones for event in self.events)


class Layout:
    def __init__(
        self,
        piece: Piece,
        bars: Sequence[Bar] | None = None,
        short_score: bool = False,
        only: range | None = None,
    ) -> None:
        """Set out a piece in its own bars, or in `bars` that subdivide them.

        With `only`, just the bars of those indices are set out, which is far quicker.
        """
        self.piece, self.resolution = piece, piece.bars.resolution
        self.bars = bars or piece.bars.bars
        self.staves, self._staff_of = staves_of(piece, short_score)
        self._starts = [bar.start for bar in self.bars]
        first, last = (only[0] - 1, only[-1] + 1) if only else (0, len(self.bars))  # For the ties.
        self._ticks = range(self.bars[max(0, first)].start, self.bars[: last + 1][-1].end + 1)
        self._notes = with_resumed([n for n in piece.notes if self._is_set_out(n)])
        self._count = 0
        self._tones: dict[int, list[Tone]] = defaultdict(list)
        self.voices: list[int] = []
        """For each line, its index in the piece's voices. Higher lines come first."""
        self.layers: list[list[Layer]] = [[] for _ in self.bars]
        """The layers of each bar."""
        for voice, chords in self._lines():
            self._add_line(len(self.voices), chords)
            self.voices.append(voice)
        for note in self._notes:
            tones = [tone for head in note.written for tone in self._tones[id(head)]]
            for before, after in pairwise(tones):
                before.tied_to, after.tied_from = after, before
            if tones and note.start != piece.notes[note.number - 1].start:
                tones[0].resumes = True
        for layers in self.layers:
            self._drop_rests(layers)
        self._mark_accidentals()
        self._stems: dict[tuple[int, int], dict[int, bool]] = {}
        _link_slurs([layer for layers in self.layers for layer in layers])
        self.annotations = Annotations(piece, self._staff_of, len(self.staves))
        shared = {index for index, stave in enumerate(self.staves) if stave.shared}
        self.syllables = underlay(self._events_by_line(), shared)

    def _is_set_out(self, note: Note) -> bool:
        return bool(note.resumed) or (note.end >= self._ticks[0] and note.start <= self._ticks[-1])

    def tones(self, head: Written) -> Sequence[Tone]:
        return self._tones.get(id(head), ())

    def bar_index(self, tick: int) -> int:
        return max(0, bisect_right(self._starts, tick) - 1)

    def span(self, bars: range) -> tuple[int, int]:
        """Return the start and the end of the bars with some indices."""
        return self.bars[bars[0]].start, self.bars[bars[-1]].end

    def continues(self, index: int) -> bool:
        """Return whether a bar is a later part of one of the piece's own."""
        return self.piece.bars.bar_at(self._starts[index]).start < self._starts[index]

    def clef_places(self, staff: int, index: int, last: int) -> dict[Event | None, Clef]:
        """Return a bar's clef changes up to tick `last`, by the next event (`None` at the end)."""
        clefs = self.staves[staff].clef_changes(self.bars[index].start, last)
        if not clefs:
            return {}
        events = [e for layer in self.layers[index] if layer.staff == staff for e in layer.events]
        events.sort(key=lambda event: event.start)
        starts, following = [event.start for event in events], [*events, None]
        return {following[bisect_left(starts, clef.start)]: clef for clef in clefs}

    def stems(self, staff: int, index: int) -> dict[int, bool]:
        """Return whether each line has its stems up, if several share a staff in a bar."""
        if (staff, index) not in self._stems:
            layers = {x.line: x.events for x in self.layers[index] if x.staff == staff}
            directions = zip(layers, stems_up(list(layers.values())), strict=True)
            self._stems[staff, index] = dict(directions) if len(layers) > 1 else {}
        return self._stems[staff, index]

    def transpositions(self, staff: int) -> dict[int, Interval | None]:
        """Return the interval from written to sounding pitch, by the bars where it changes."""
        changes: dict[int, Interval | None] = {}
        current, since = None, 0
        for index, layers in enumerate(self.layers):
            events = (e for layer in layers for e in layer.events if e.staff == staff)
            if tone := next((tone for event in events for tone in event.tones), None):
                if tone.head.transposition != current:
                    current = changes[since] = tone.head.transposition
                since = index + 1
        return changes

    @property
    def parts(self) -> list[list[int]]:
        """The staff indices of each part."""
        parts = groupby(range(len(self.staves)), lambda staff: self.staves[staff].part)
        return [list(staves) for _, staves in parts]

    def _events_by_line(self) -> list[list[Event]]:
        events: list[list[Event]] = [[] for _ in self.voices]
        for layers in self.layers:
            for layer in layers:
                events[layer.line] += layer.events
        return events

    def _lines(self) -> Iterator[tuple[int, list[list[Written]]]]:
        """Yield each voice's index and chords, split into lines in which no chords overlap.

        A tie stays in one line, even where the score hands it to another voice.
        """
        piece = self.piece
        rank = {piece.voices.index(voice): place for place, voice in enumerate(top_down(piece))}
        earlier = {id(b): a for n in self._notes for a, b in pairwise(n.written)}
        line_of: dict[int, tuple[int, int]] = {}
        lines: dict[tuple[int, int], list[list[Written]]] = defaultdict(list)
        shown = [h for h in piece.notation.written if h.start in self._ticks]
        shown = [h for h in shown if h.voice in rank and self._staff_of(h) >= 0]
        shown = [head for head in shown if not head.silent and (head.pitch or not head.grace)]

        def fits(chords: list[list[Written]], head: Written) -> bool:
            last = chords[-1][0] if chords else None
            return not last or last.end <= head.start or _is_chord(last, head)

        def order(head: Written) -> tuple[int, bool, bool, bool]:
            return head.start, not head.grace, id(head) not in earlier, not head.pitch

        for head in sorted(shown, key=order):
            key = line_of.get(id(earlier.get(id(head))), (head.voice, 0))
            while head.pitch and not fits(lines[key], head):
                key = head.voice, key[1] + (key[0] == head.voice)
            if lines[key] and _is_chord(lines[key][-1][0], head):
                lines[key][-1].append(head)
            elif fits(lines[key], head):
                lines[key].append([head])
            line_of[id(head)] = key
        for key in sorted(lines, key=lambda key: (rank[key[0]], key[1])):
            yield key[0], lines[key]

    def _add_line(self, line: int, chords: list[list[Written]]) -> None:
        events = [event for chord in chords for event in self._events(chord)]
        for index, in_bar in groupby(events, lambda event: self.bar_index(event.start)):
            bar, found = self.bars[index], list(in_bar)
            staff = Counter(event.staff for event in found).most_common(1)[0][0]
            filled: list[Event] = []
            for event in [*found, None]:
                now = filled[-1].end if filled else bar.start
                filled += self._split(now, event.start if event else bar.end, staff, ())
                filled += [event] if event else []
            mark_groups(filled, bar, self.resolution)
            self.layers[index].append(Layer(line, staff, filled))

    def _events(self, chord: list[Written]) -> list[Event]:
        first, staff = chord[0], self._staff_of(chord[0])
        if first.grace:
            value = first.value if first.value and is_printable(first.value) else _GRACE
            value = value._replace(tuplet=None)
            events = [self._event(first.start, first.end, value, staff, chord)]
        else:
            inner = slice(self.bar_index(first.start) + 1, self.bar_index(first.end - 1) + 1)
            edges = pairwise([first.start, *self._starts[inner], first.end])
            events = [e for start, end in edges for e in self._split(start, end, staff, chord)]
        for event in events:
            for number, head in enumerate(chord):
                if head.pitch:
                    event.tones.append(Tone(head, head.pitch, f"{event.name}-{number}"))
                    self._tones[id(head)].append(event.tones[-1])
            event.tones.sort(key=lambda tone: tone.pitch.position)
        return events

    def _split(self, start: int, end: int, staff: int, chord: Sequence[Written]) -> list[Event]:
        """Return a stretch within one bar as events of printable values."""
        if start >= end:
            return []
        if chord and not chord[0].pitch:
            bar = self.bars[self.bar_index(start)]
            if (start, end) == (bar.start, bar.end) and is_full(bar, self.resolution):
                return [self._event(start, end, None, staff, chord)]
        values = _timed_values(end - start, self.resolution, chord[0].value if chord else None)
        return [self._event(start + a, start + b, value, staff, chord) for a, b, value in values]

    def _event(
        self, start: int, end: int, value: Value | None, staff: int, heads: Sequence[Written]
    ) -> Event:
        self._count += 1
        return Event(start, end, value, staff, f"e{self._count}", heads)

    def _drop_rests(self, layers: list[Layer]) -> None:
        """Keep one layer of rests on a staff, and none beside notes unless the voices are few."""
        used = {event.staff for layer in layers for event in layer.events if event.tones}
        resting: set[int] = set()
        for layer in [layer for layer in layers if not layer.sounds]:
            shared = self.staves[layer.staff].shared or len(self.voices) <= len(CHOIR)
            if layer.staff in resting or (layer.staff in used and not shared):
                layers.remove(layer)
            resting.add(layer.staff)

    def _mark_accidentals(self) -> None:
        """Mark the accidentals. Each holds for its staff position, in every voice, for a bar."""
        held: dict[tuple[int, int], int] = {}
        for index, (bar, layers) in enumerate(zip(self.bars, self.layers, strict=True)):
            if held and not self.continues(index):
                held.clear()
            events = (event for layer in layers for event in layer.events)
            for event in sorted(events, key=lambda event: (event.start, not event.grace)):
                stave = self.staves[event.staff]
                for tone in (tone for tone in event.tones if not tone.tied_from):
                    place = event.staff, tone.pitch.position
                    alteration = tone.pitch.pitch_class.alteration
                    expected = held.get(place, stave.alteration(tone.pitch, bar.start))
                    tone.accidental, held[place] = alteration != expected, alteration


@lru_cache(maxsize=1024)
def _timed_values(
    ticks: int, resolution: int, written: Value | None
) -> list[tuple[int, int, Value]]:
    """Return the note values that fill some ticks, each after its start and its end among them."""
    timed, now = [], Fraction(0)
    for value in note_values(Fraction(ticks, resolution), written):
        now, then = now + value.length * resolution, now
        timed.append((int(then), int(now), value))
    return timed


def _link_slurs(layers: Sequence[Layer]) -> None:
    """Link the ends of slurs. Of those that overlap in one line, the last to begin is kept. One
    that passes to another line of its staff is not drawn.
    """
    begun: dict[int, Event] = {}
    sounding = ((event, layer.line) for layer in layers for event in layer.events if event.tones)
    for event, line in sorted(sounding, key=lambda pair: pair[0].start):
        heads = [head for head in event.heads if head.start == event.start]
        if any(head.slur_stops for head in heads):
            if first := begun.pop(line, None):
                first.slur_to, event.slur_from = event, first
            else:
                near = (other for other in begun if begun[other].staff == event.staff)
                begun.pop(max(near, key=lambda other: begun[other].start, default=line), None)
        if any(head.slur_starts for head in heads):
            begun[line] = event


def _is_chord(one: Written, other: Written) -> bool:
    return bool(one.pitch and other.pitch) and one[:2] == other[:2] and not one.grace


def is_full(bar: Bar, resolution: int) -> bool:
    return bar.end - bar.start == bar_ticks(bar.meter, resolution)
