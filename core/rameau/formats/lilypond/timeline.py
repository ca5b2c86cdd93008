"""Places the notes of a music tree in time, each on a staff and in a line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from rameau.formats.lilypond import contexts, tree
from rameau.formats.lilypond.bar_map import BarEvent, repeat_signs
from rameau.formats.lilypond.contexts import Line, StaffContext, StaffGroup, TimedNote
from rameau.formats.lilypond.limits import MAX_OCTAVES, MAX_VOICES
from rameau.formats.lilypond.source import Token
from rameau.formats.lilypond.tree import Event, Group, Music, Setting
from rameau.formats.lilypond.values import UNMARKED, Marks
from rameau.formats.lilypond.words import Follower, Scope, Words
from rameau.model.notation import Value
from rameau.model.pitch import Pitch

_NEW_STAFF = tree.ContextSpec("Staff", None, True)
_NEW_LYRICS = tree.ContextSpec("Lyrics", None, True)
_NO_CONTEXTS = Scope()


@dataclass(slots=True)
class _State:
    """The contexts and settings in force in a sequence. Each simultaneous branch has a copy."""

    unit: int
    """Ticks in a written quarter note: 0 among grace notes."""
    tuplet: tuple[int, int] | None = None
    muted: bool = False
    repeat_pass: int | None = None
    """Which pass this is through a repeat that is unfolded."""
    staff_group: StaffGroup | None = None
    staff: StaffContext | None = None
    voice: contexts.VoiceContext | None = None
    index: int = 0
    """The index of its line in the voice context."""
    spare: int = 1
    """The first index that no branch around it has."""
    variable: str | None = None
    naming: bool = True
    """Whether a variable met now would hold all the notes of the line."""
    scope: Scope = _NO_CONTEXTS
    pending: Marks = UNMARKED
    """Marks on an empty chord, which go to the next note."""

    def fork(self) -> "_State":
        return _State(
            *(self.unit, self.tuplet, self.muted, self.repeat_pass, self.staff_group, self.staff),
            *(self.voice, self.index, self.spare, self.variable, self.naming, self.scope),
        )


@lru_cache(maxsize=1024)
def _pitch(step: int, alteration: int) -> Pitch | None:
    if abs(step) > 7 * MAX_OCTAVES or abs(alteration) > 7:
        return None
    return Pitch.of("CDEFGAB"[step % 7], alteration, step // 7 + 4)


class Timeline:
    """One score, played through once. Volta repeats are not taken, and endings follow each other.

    Music that cannot be read is played as if the unknown command were not there, and the first such
    command is kept in `unreadable`.
    """

    def __init__(
        self, music: Music, layout: dict[str, object] | None = None, in_lyrics: bool = False
    ) -> None:
        """`layout` has the properties that the score starts with."""
        self.resolution = music.resolution
        self.notes: list[TimedNote] = []
        self.lines: list[Line] = []
        self.signs: list[BarEvent] = []
        self.checks: dict[int, Token] = {}
        self.fermatas: set[int] = set()
        """Ticks with a fermata on a skip outside any staff."""
        self.warnings: dict[Token, tuple[str, str]] = {}
        """Each a message and a hint."""
        self.unreadable: tree.Unreadable | None = None
        self.zero_length: Token | None = None
        """A note whose duration is multiplied by zero. It is kept as a grace note."""
        self.contexts = contexts.Contexts()
        self.words = Words(self.contexts, bool(music.flags & tree.LYRICS), layout or {})
        state = _State(self.resolution, muted=in_lyrics)
        if in_lyrics:
            state.scope = self.words.enter(_NEW_LYRICS, state.scope, None)
        self.end = self._play(music, state, 0)

    def _play(self, music: Music, state: _State, now: int) -> int:
        """Add the music at tick `now`, and return the tick at which it ends."""
        if isinstance(music, Event):
            return self._event(music, state, now)
        if isinstance(music, Setting):
            self._setting(music, state, now)
            return now
        role = music.role
        handler = _HANDLERS.get(role if isinstance(role, str) else type(role))
        if handler:
            return handler(self, role, music, state, now)
        return self._sequence(music, state, now)

    def _sequence(self, group: Group, state: _State, now: int) -> int:
        if state.naming and sum(1 for part in group.parts if part.flags & tree.NEEDS_VOICE) > 1:
            state.naming = False
        for part in group.parts:
            if type(part) is Event:
                now = self._event(part, state, now)
            else:
                now = self._play(part, state, now)
        return now

    def _event(self, event: Event, state: _State, now: int) -> int:
        duration, marks, kind = event.duration, event.marks, event.kind
        end = now + state.unit * duration.numerator // duration.denominator
        if state.muted or kind in ("skip", "drum", "syllable", "figure"):
            if marks is not UNMARKED:
                self._marks_on_skip(marks, state, now, end)
            if not state.muted or state.scope.unsounded:
                state.scope = self.words.add_event(
                    event, (now, end), state.scope, state.staff, None
                )
            return end
        if state.pending is not UNMARKED:
            marks, state.pending = marks + state.pending, UNMARKED
        staff = state.staff or self._staff(state)
        line = self._line(state, now, event.token)
        line.end = end
        value = duration.value
        if state.tuplet:
            value = Value(value.base, value.dots, state.tuplet)
        head = None
        if kind in ("note", "chord"):
            if end == now and state.unit:
                self.zero_length = self.zero_length or event.token
            head = TimedNote(now, end, None, line, staff, value, event.token, marks)
            self._heads(event, head)
        elif end > now:
            shown = None if kind == "bars" else value
            self.notes.append(TimedNote(now, end, None, line, staff, shown, event.token, marks))
        if event.marks.texts or self.words.has_lyrics:
            state.scope = self.words.add_event(event, (now, end), state.scope, staff, head)
        return end

    def _heads(self, event: Event, note: TimedNote) -> None:
        """Add the heads of a note or chord. The first has the slurs; an unended tie is dropped."""
        line, marks = note.line, note.marks
        line.has_notes = True
        tied = []
        for step, alteration, token, _, tie, _, repeat_tie in event.heads:
            if note.pitch:
                shared = Marks(fermata=True) if marks.fermata else UNMARKED
                note = TimedNote(
                    note.start, note.end, None, line, note.staff, note.value, token, shared
                )
            pitch = note.pitch = _pitch(step, alteration)
            note.token, note.tie_stop = token, repeat_tie or marks.repeat_tie
            if pitch is None:
                hint = "check the octave marks, and the pitches of \\relative and \\transpose"
                fault = tree.Unreadable(token, "this note is far outside the range of music", hint)
                self.unreadable = self.unreadable or fault
                return
            if line.ties and (before := line.ties.get(pitch.midi)) and before.end == note.start:
                _tie(before, note, pitch)
            if tie or marks.tie:
                tied.append((pitch.midi, note))
            self.notes.append(note)
        if tied:
            line.ties.update(tied)

    def _marks_on_skip(self, marks: Marks, state: _State, now: int, end: int) -> None:
        if marks.fermata:
            (state.staff.fermatas if state.staff else self.fermatas).add(now)
        if end == now and not state.muted:
            state.pending += marks

    def _staff(self, state: _State) -> StaffContext:
        if state.staff is None:
            state.staff = self.contexts.staff(_NEW_STAFF, state.staff_group, None)
            state.voice = state.staff.voice(None)
        return state.staff

    def _line(self, state: _State, now: int, token: Token) -> Line:
        """Return the state's line, or a spare one if other music occupies it at this time."""
        voice = state.voice or self._staff(state).voice(None)
        while (line := voice.lines.get(state.index)) and line.end > now:
            state.index = state.spare
            state.spare += 1
        if line is None:
            if len(self.lines) == MAX_VOICES:
                message = f"the score has more than {MAX_VOICES} voices, which is the limit"
                raise token.error(message, "look for a << >> that should be { }")
            line = voice.lines[state.index] = Line(voice, state.variable)
            self.lines.append(line)
        return line

    def _setting(self, setting: Setting, state: _State, now: int) -> None:
        kind, value = setting.kind, setting.value
        if kind == "check":
            if state.unit:
                self.checks.setdefault(now, setting.token)
        elif kind in ("clef", "key", "transposition", "staff", "instrument"):
            if not state.muted:
                self._staff_setting(kind, value, state, now)
        elif kind == "extenders":
            self.words.figure_lines.drawn = bool(value)
        elif kind == "lyric":
            if self.words.has_lyrics:
                context, name, assigned = value
                state.scope = self.words.set_property(
                    context, name, assigned, now, state.scope, state.staff
                )
        else:
            self._bar_setting(setting, state, now)

    def _bar_setting(self, setting: Setting, state: _State, now: int) -> None:
        kind, value = setting.kind, setting.value
        if kind == "partial":
            self.signs.append(BarEvent(now, kind, int(value * (state.unit or self.resolution))))
        elif kind in ("length", "position"):
            self.signs.append(BarEvent(now, kind, int(value * self.resolution)))
        elif kind == "warning":
            self.warnings[setting.token] = value
        elif kind == "signs":
            self.signs += repeat_signs(now, value)
        elif not kind.startswith("octave"):
            self.signs.append(BarEvent(now, kind, value))

    def _staff_setting(self, kind: str, value: Any, state: _State, now: int) -> None:
        if kind == "instrument":
            self._name_instrument(value[0], value[1], state)
            return
        staff = self._staff(state)
        if kind == "staff":
            state.staff = self.contexts.named(value, state.staff_group)
        elif kind == "clef":
            staff.clefs[now] = value
        elif kind == "key":
            staff.keys[now] = value
        else:
            staff.transpositions[now] = value

    def _name_instrument(self, context: str, name: str, state: _State) -> None:
        owner: StaffContext | StaffGroup | None = state.staff_group
        while isinstance(owner, StaffGroup) and owner.type != context:
            owner = owner.outer
        if tree.ContextSpec(context, None, False).is_staff:
            owner = self._staff(state)
        if owner:
            owner.instrument = owner.instrument or name

    def _simultaneous(self, role: tree.Simultaneous, group: Group, state: _State, now: int) -> int:
        """Play `<< >>`. The first branch continues the line; the others reuse spare lines."""
        voiced = [role.split or bool(part.flags & tree.NEEDS_VOICE) for part in group.parts]
        if role.split and not state.muted:
            self._staff(state)
        count = sum(voiced) if state.staff else 0
        alone = sum(1 for part in group.parts if part.flags & tree.NOTES) == 1
        end, rank, first = now, 0, None
        for part, has_line in zip(group.parts, voiced, strict=True):
            branch = state.fork()
            branch.spare += max(0, count - 1)
            if count and not has_line:
                branch.index, branch.spare = branch.spare, branch.spare + 1
            elif count and rank:
                branch.index = state.spare + rank - 1
            if not alone and (rank or not has_line):
                branch.variable, branch.naming = None, True
            if role.split and self.words.has_lyrics and not state.scope.row:
                melody = self.words.melody(state.staff, str(rank + 1), new=False)
                branch.scope = state.scope._replace(melody=melody)
            end = max(end, self._play(part, branch, now))
            first = first or (branch if has_line else None)
            rank += has_line
        if first and (state.staff is None or not role.split):
            state.staff, state.voice = first.staff, state.voice or first.voice
        return end

    def _context(self, context: tree.ContextSpec, group: Group, state: _State, now: int) -> int:
        if context.is_staff and state.scope.unsounded and (note := _first_note(group)):
            self.warnings[note] = (
                f"this staff is inside a {state.scope.unsounded} context, so it is left out",
                "give that context music of its own, such as { s1 }, before the staff",
            )
        if context.type == "Score" or (state.muted and context.type != "Lyrics"):
            return self._sequence(group, state, now)
        if context.is_voice and context.type not in tree.UNSOUNDED:
            return self._voice(context, group, state, now)
        inner = state.fork()
        if context.type in tree.UNSOUNDED:
            inner.muted = True
        elif context.is_staff:
            staff = self.contexts.staff(context, state.staff_group, state.staff)
            if staff is state.staff:
                return self._sequence(group, state, now)
            inner.staff, inner.voice = staff, staff.voice(None)
            inner.index, inner.spare, inner.naming = 0, 1, True
        elif context.new or state.staff is None:
            inner.staff_group = self.contexts.group(context, state.staff_group)
            inner.staff = inner.voice = None
            inner.index, inner.spare = 0, 1
        inner.scope = self.words.enter(context, state.scope, inner.staff)
        return self._sequence(group, inner, now)

    def _voice(self, context: tree.ContextSpec, group: Group, state: _State, now: int) -> int:
        """Play a voice context. One with no name continues the present line."""
        known = None if context.new else self.contexts.voices.get(context.name or "")
        if state.staff is None and known:
            state.staff = known.home
        staff = self._staff(state)
        outer, scope = state.scope, self.words.enter(context, state.scope, staff)
        if not context.name or (state.voice and state.voice.name == context.name):
            state.scope = scope
            end = self._sequence(group, state, now)
            state.scope = outer if outer.melody else scope
            return end
        inner = state.fork()
        inner.scope = scope
        inner.voice = self.contexts.voices[context.name] = staff.voice(context.name)
        inner.index, inner.spare = 0, 1
        return self._sequence(group, inner, now)

    def _scaled(self, scaled: tree.Scaled, group: Group, state: _State, now: int) -> int:
        unit, tuplet, first = state.unit, state.tuplet, len(self.notes)
        state.unit = unit * scaled.factor.numerator // scaled.factor.denominator
        if scaled.tuplet:
            actual, normal = tuplet or (1, 1)
            state.tuplet = actual * scaled.tuplet[0], normal * scaled.tuplet[1]
        end = self._sequence(group, state, now)
        state.unit, state.tuplet = unit, tuplet
        if scaled.tuplet and not tuplet and end > now:
            span = int(unit * scaled.span.length) if scaled.span else 0
            _mark_tuplets(self.notes[first:], now, span or end - now)
        return end

    def _grace(self, role: str, group: Group, state: _State, now: int) -> int:
        unit, tuplet, state.unit, state.tuplet = state.unit, state.tuplet, 0, None
        self._sequence(group, state, now)
        state.unit, state.tuplet = unit, tuplet
        return now

    def _muted(self, role: str, group: Group, state: _State, now: int) -> int:
        inner = state.fork()
        inner.muted, inner.scope = True, _NO_CONTEXTS
        return self._sequence(group, inner, now)

    def _lyrics_to(self, role: tree.LyricsTo, group: Group, state: _State, now: int) -> int:
        self.words.follow(Follower(group.parts[0], now, role.voice or ""), state.scope)
        return now

    def _sung(self, role: str, group: Group, state: _State, now: int) -> int:
        """Play music with `\\addlyrics`. They follow its voice, or else all the voices in it."""
        (music, *verses), words, outer = group.parts, self.words, state.scope
        first = len(words.melodies)
        context = music.role if isinstance(music, Group) else None
        if not isinstance(context, tree.ContextSpec):
            state.scope = outer._replace(melody=words.melody(state.staff))
        end = self._play(music, state, now)
        state.scope = outer
        melodies = [m for m in words.melodies[first:] if any(step.sung for step in m.steps)]
        spread = isinstance(context, tree.ContextSpec) and not context.is_voice
        if not spread and melodies[:1] == words.melodies[first : first + 1]:
            del melodies[1:]
        name = context.name if isinstance(context, tree.ContextSpec) else None
        for verse in verses:
            if isinstance(verse, Group) and verse.parts:
                words.follow(Follower(verse.parts[0], now, melodies or name or ""), _NO_CONTEXTS)
        return end

    def _repeat(self, repeat: tree.Repeat, group: Group, state: _State, now: int) -> int:
        outer, start, signs = state.repeat_pass, now, len(self.signs)
        for repeat_pass in [None] if repeat.folded else range(1, repeat.times + 1):
            state.repeat_pass = repeat_pass
            now = self._sequence(group, state, now)
        state.repeat_pass = outer
        if repeat.style == "volta" and now > start:
            if not any(sign.kind == "last ending" for sign in self.signs[signs:]):
                self.signs.append(BarEvent(now, "repeat end", None))
            self.signs.append(BarEvent(start, "repeat start", None))
        return now

    def _alternatives(self, role: str, group: Group, state: _State, now: int) -> int:
        if state.repeat_pass is not None:
            return self._sequence(group, state, now)
        first = now
        for part in group.parts:
            start, now = now, self._play(part, state, now)
            if now > start:
                role_of_part = part.role if isinstance(part, Group) else None
                passes = role_of_part.passes if isinstance(role_of_part, tree.Volta) else ()
                self.signs.append(BarEvent(start, "ending", passes))
                self.signs.append(BarEvent(start, "save" if start == first else "restore", None))
                if start > first:
                    self.signs.append(BarEvent(start, "repeat end", None))
        if len(group.parts) == 1:
            self.signs.append(BarEvent(now, "repeat end", None))
        self.signs.append(BarEvent(now, "last ending", None))
        return now

    def _volta(self, volta: tree.Volta, group: Group, state: _State, now: int) -> int:
        played = state.repeat_pass is None or state.repeat_pass in volta.passes
        return self._sequence(group, state, now) if played else now

    def _when_unfolded(self, role: str, group: Group, state: _State, now: int) -> int:
        return now if state.repeat_pass is None else self._sequence(group, state, now)

    def _named(self, named: tree.Named, group: Group, state: _State, now: int) -> int:
        if state.naming:
            state.variable = named.name
        return self._sequence(group, state, now)

    def _unreadable(self, role: tree.Unreadable, group: Group, state: _State, now: int) -> int:
        self.unreadable = self.unreadable or role
        return self._sequence(group, state, now)


_HANDLERS: dict[object, Callable[[Timeline, Any, Group, _State, int], int]] = {
    tree.Simultaneous: Timeline._simultaneous,
    tree.ContextSpec: Timeline._context,
    tree.Scaled: Timeline._scaled,
    tree.Repeat: Timeline._repeat,
    tree.Volta: Timeline._volta,
    tree.Named: Timeline._named,
    tree.Unreadable: Timeline._unreadable,
    tree.LyricsTo: Timeline._lyrics_to,
    "sung": Timeline._sung,
    "grace": Timeline._grace,
    "muted": Timeline._muted,
    "alternatives": Timeline._alternatives,
    "unfolded": Timeline._when_unfolded,
}


def _first_note(music: Music) -> Token | None:
    while isinstance(music, Group) and music.flags & tree.NOTES:
        music = next(part for part in music.parts if part.flags & tree.NOTES)
    return None if isinstance(music, Group) else music.token


def _tie(before: TimedNote, after: TimedNote, pitch: Pitch) -> None:
    """Tie two heads. Grace notes between two tied notes do not take the tie."""
    if after.end > after.start or before.end == before.start:
        before.tie_start = after.tie_stop = True
        del after.line.ties[pitch.midi]


def _mark_tuplets(notes: list[TimedNote], start: int, span: int) -> None:
    """Mark the first and last notes of each tuplet bracket, in every line under it."""
    brackets: dict[tuple[Line, int], list[TimedNote]] = {}
    for note in notes:
        if note.end > note.start:
            brackets.setdefault((note.line, (note.start - start) // span), []).append(note)
    for members in brackets.values():
        for note in members:
            note.tuplet_start = note.start == members[0].start
            note.tuplet_stop = note.start == members[-1].start
