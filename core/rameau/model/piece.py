"""A piece of music: its notation, and everything that follows from it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

from rameau.base.lazy import lazy
from rameau.base.problems import Problem
from rameau.model.bars import BarMap, Position
from rameau.model.display import Previewed
from rameau.model.folders import folder_name
from rameau.model.motion import Motion
from rameau.model.notation import Annotation, Notation, Voice
from rameau.model.note import Links, Note, follow_voices, height_of, sounding_notes
from rameau.model.pitch import Interval, PitchClass
from rameau.model.segment import Segment, minimal_segments
from rameau.model.terms import Style

_DEFAULT_LAYER = lazy("rameau.analyzers.layers:default_layer")  # The model cannot import analyzers.
provider: ContextVar[Callable[[str, Any], Any]] = ContextVar("provider", default=_DEFAULT_LAYER)
"""Returns a piece's `lines` or `style`, or an analysis's `roles`, from the command's sources."""

_IN_PARTS = "in parts"
_NOTE_IN_SYMBOL = re.compile(r"(?:^|(?<=[/(| ]))[A-G](?:#+|b+)?")


@dataclass(frozen=True, eq=False, repr=False)
class Piece(Previewed):
    """One score, read once as written: repeats are not unfolded, and endings follow each other.

    A reader gives the notation, the title, the composer and its warnings. Rameau adds the rest.
    """

    notation: Notation
    title: str | None = None
    composer: str | None = None
    problems: tuple[Problem, ...] = ()
    name: str = ""
    path: Path | None = None
    voiced: bool = False
    """Whether its voices are lines already, so that `in_parts` is the piece itself."""
    metadata: Mapping[str, str] = field(default_factory=dict)
    """All else that the file says of the piece. See `ScoreBuilder.describe` for the names."""
    held: frozenset[tuple[str, int]] = frozenset()
    """In `in_parts`, the voice's name and the start of each note that `is_held`."""

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What has been worked out for it, such as its layers. A changed copy starts with none."""
        return {}

    @property
    def bars(self) -> BarMap:
        return self.notation.bars

    @property
    def voices(self) -> tuple[Voice, ...]:
        return self.notation.voices

    @property
    def folder(self) -> str:
        """The name of the piece's folder. For `sonatas/k545/score.mxl`, `sonatas`."""
        return folder_name(self.path) if self.path else ""

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return sounding_notes(self.notation)

    @cached_property
    def notes_by_voice(self) -> Mapping[Voice, Sequence[Note]]:
        """The notes of each voice that has any."""
        notes: dict[Voice, list[Note]] = {}
        for note in self.notes:
            notes.setdefault(note.voice, []).append(note)
        return notes

    @cached_property
    def fermata_ends(self) -> frozenset[int]:
        """The ticks at which a note with a fermata ends."""
        return frozenset(note.end for note in self.notes if note.fermata)

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return minimal_segments(self.notes)

    @cached_property
    def links(self) -> Links:
        return follow_voices(self.notes, self.bars.jumps)

    @property
    def in_parts(self) -> "Piece":
        """The piece with its `lines` as voices: four-part chords as soprano, alto, tenor, bass."""
        if self.voiced:
            return self
        if _IN_PARTS not in self.memo:
            self.memo[_IN_PARTS] = provider.get()("lines", self).in_parts
        in_parts: Piece = self.memo[_IN_PARTS]
        return in_parts

    @property
    def style(self) -> Style:
        """`modal` for modal polyphony and else `tonal`, unless the user has said which."""
        style: Style = provider.get()("style", self)
        return style

    @cached_property
    def _segment_starts(self) -> list[int]:
        return [segment.start for segment in self.segments]

    def next_note(self, note: Note) -> Note | None:
        """Return the voice's next note, even after a rest; see `follow_voices` for chords."""
        return self.links.following.get(note.number)

    def previous_note(self, note: Note) -> Note | None:
        return self.links.preceding.get(note.number)

    def is_held(self, note: Note) -> bool:
        """Return whether a note stands for its line until the next one, as in a broken chord."""
        return bool(self.held) and (note.voice.name, note.start) in self.held

    def joined_note(self, note: Note) -> Note | None:
        """Return the previous note of the same voice, unless a rest comes between."""
        before, now = self.links.preceding.get(note.number), note.start
        if before and before.end != now and before.end_at(now) < self.bars.jumps.get(now, now):
            return before if self.is_held(before) else None
        return before

    def position(self, item: Note | Segment) -> Position:
        """Return the bar and beat at which a note or segment begins."""
        return self.bars.position(item.start)

    def segments_between(self, start: int, end: int) -> tuple[Segment, ...]:
        """Return the segments that sound at some time from tick `start` up to tick `end`."""
        first = max(0, bisect_right(self._segment_starts, start) - 1)
        segments = self.segments[first : bisect_right(self._segment_starts, end - 1)]
        return segments[1:] if segments and segments[0].end <= start else segments

    def held_until(self, note: Note) -> int:
        """Return a note's end or, if it `is_held`, the start of the next note of its line."""
        after = self.next_note(note) if self.is_held(note) else None
        return max(note.end, after.start) if after else note.end

    def held_segments(self, inner: bool = False) -> tuple[Segment, ...]:
        """Return the segments, with the held notes that have ended; of `inner` lines, if asked."""
        if not self.held:
            return self.segments
        segments, held = [], list[Note]()
        for segment in self.segments:
            held = [note for note in held if self.held_until(note) > segment.start]
            notes = [*segment.notes, *(note for note in held if note.end <= segment.start)]
            segments.append(segment._replace(notes=tuple(sorted(notes, key=height_of))))
            struck = (note for note in segment.struck if inner or note.voice.kind != "inner")
            held += filter(self.is_held, struck)
        return tuple(segments)

    @cached_property
    def _moves(self) -> list[list[tuple[Note, Note]]]:
        """For each segment, each voice's note before and after its start, in score order."""
        by_segment = []
        for segment in self.held_segments(inner=True):
            now, moves = segment.start, []
            for note in sorted(segment.notes, key=_score_order):
                if note.start == now:
                    if before := self.joined_note(note):
                        moves.append((before, note))
                else:
                    moves.append((note, note))
            by_segment.append(moves)
        return by_segment

    def motions(self) -> Iterator[Motion]:
        """Yield the motion of every pair of voices whenever one of them strikes a note.

        A voice that comes from a rest takes no part, and one that `is_held` keeps its note. A
        second ending follows the bar before the first. The way back to the start of a repeat is
        not followed.
        """
        for now, moves in zip(self._segment_starts, self._moves, strict=True):
            for upper, lower in combinations(moves, 2):
                if upper[1].start == now or lower[1].start == now:
                    yield Motion._make(upper + lower)

    def transposed(self, interval: Interval) -> "Piece":
        written = tuple(
            head._replace(pitch=head.pitch + interval) if head.pitch else head
            for head in self.notation.written
        )
        signatures = tuple(
            signature._replace(
                sharps=signature.sharps + interval.fifths,
                tonic=signature.tonic and signature.tonic + interval,
            )
            for signature in self.notation.key_signatures
        )
        annotations = tuple(_transposed(each, interval) for each in self.notation.annotations)
        notation = replace(
            self.notation, written=written, key_signatures=signatures, annotations=annotations
        )
        return replace(self, notation=notation)

    def with_voices(self, wanted: Callable[[Voice], bool]) -> "Piece":
        """Return the piece with only some of its voices, and only the staves that they use."""
        old = self.notation
        kept = [index for index, voice in enumerate(old.voices) if wanted(voice)]
        if len(kept) == len(old.voices):
            return self
        voices = {index: new for new, index in enumerate(kept)}
        heads = [head for head in old.written if head.voice in voices]
        staves = {index: new for new, index in enumerate(sorted({h.staff for h in heads}))}
        notation = Notation(
            old.bars,
            tuple(old.voices[index] for index in voices),
            tuple(old.staves[index] for index in staves),
            tuple(h._replace(voice=voices[h.voice], staff=staves[h.staff]) for h in heads),
            tuple(c._replace(staff=staves[c.staff]) for c in old.clefs if c.staff in staves),
            tuple(
                k._replace(staff=staves[k.staff]) for k in old.key_signatures if k.staff in staves
            ),
            tuple(a._replace(staff=staves[a.staff]) for a in old.annotations if a.staff in staves),
        )
        return replace(self, notation=notation)

    def __repr__(self) -> str:
        title = f' "{self.title}"' if self.title else ""
        return f"<Piece {self.name}{title}: {len(self.voices)} voices, {len(self.notes)} notes>"


def release(piece: Piece) -> None:
    """Drop the layers of a piece that is no longer needed, so that the piece is freed at once.

    Layers refer back to their piece. Left to the garbage collector, these reference cycles cost a
    tenth of a query's time.
    """
    piece.memo.get(_IN_PARTS, piece).memo.clear()
    piece.memo.clear()


def _transposed(annotation: Annotation, interval: Interval) -> Annotation:
    """Return a chord symbol with its root and bass transposed, and other annotations unchanged."""
    if annotation.kind != "symbol":
        return annotation
    text = _NOTE_IN_SYMBOL.sub(lambda n: str(PitchClass.parse(n[0]) + interval), annotation.text)
    return annotation._replace(text=text)


def _score_order(note: Note) -> tuple[int, int]:
    return note.written[0].voice, -note.pitch.midi
