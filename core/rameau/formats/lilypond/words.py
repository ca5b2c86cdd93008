"""What a score has beside its notes, collected while its timeline is played."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rameau.formats.lilypond import tree
from rameau.formats.lilypond.chord_names import symbol
from rameau.formats.lilypond.contexts import Contexts, StaffContext, TimedNote
from rameau.formats.lilypond.figure_mode import FigureLines
from rameau.formats.lilypond.melodies import LYRIC_PROPERTIES, Melody, Properties, Step
from rameau.formats.lilypond.source import Token
from rameau.formats.lilypond.tree import ContextSpec, Event, Music

_FOLLOWED = (None, "NullVoice", "CueVoice", "Devnull")
"""The contexts whose notes lyrics can follow: those that sound, and these."""

_MAX_NAMESAKES = 100
"""How many voices of one name are searched for that of a staff."""


class Label(NamedTuple):
    """A figure, chord symbol or text."""

    start: int
    staff: StaffContext | int
    """Its staff, or else how many staves begin above it."""
    kind: Literal["figure", "symbol", "text"]
    text: str
    token: Token


class Syllable(NamedTuple):
    start: int
    text: str
    """It ends in a hyphen if its word goes on."""
    token: Token


@dataclass(eq=False)
class LyricRow:
    """A Lyrics context."""

    staves_above: int
    labelled: bool = False
    """Whether it has an instrument name."""
    syllables: list[Syllable] = field(default_factory=list)
    properties: Properties = field(default_factory=Properties)
    followers: list["Follower"] = field(default_factory=list)


class Follower(NamedTuple):
    """Lyrics that take their rhythm from a voice."""

    music: Music
    start: int
    voice: str | list[Melody]
    """The name of a voice or a staff, or the voices that `\\addlyrics` follows."""


class Scope(NamedTuple):
    """The contexts that some music is in, as far as its words depend on them."""

    melody: Melody | None = None
    row: LyricRow | None = None
    unsounded: str | None = None
    """The type of the context, if it is one in `tree.UNSOUNDED`."""


class Words:
    """The labels and lyrics of one score. Melodies are only kept if it has lyrics."""

    def __init__(self, contexts: Contexts, has_lyrics: bool, layout: dict[str, object]) -> None:
        self.has_lyrics = has_lyrics
        self.labels: list[Label] = []
        self.figure_lines = FigureLines()
        self.rows: list[LyricRow] = []
        self.moments: set[int] = set()
        """The ticks at which a syllable or a skip begins."""
        self.melodies: list[Melody] = []
        self.named: dict[str, list[Melody]] = {}
        self._contexts = contexts
        self._named_rows: dict[str, LyricRow] = {}
        self._score = Properties(layout)
        self._staves: dict[StaffContext | None, Properties] = {}

    def add_event(
        self,
        event: Event,
        times: tuple[int, int],
        scope: Scope,
        staff: StaffContext | None,
        head: TimedNote | None,
    ) -> Scope:
        """Record an event, and return the scope with any context that it makes."""
        (start, end), marks, kind = times, event.marks, event.kind
        where = staff or len(self._contexts.staves)
        if kind == "figure":
            texts = (self.figure_lines.printed(text, start, end) for text in marks.texts)
            self.labels += [Label(start, where, kind, text, event.token) for text in texts]
        elif kind == "syllable" or (kind == "skip" and scope.row):
            scope = scope if scope.row else scope._replace(row=self._row(None))
            self._add_syllable(event, start, end, scope)
        elif scope.unsounded == "ChordNames":
            if kind in ("note", "chord", "rest", "bars"):
                self.labels.append(Label(start, where, "symbol", symbol(event), event.token))
        elif scope.unsounded in (None, "Dynamics"):
            self.labels += [Label(start, where, "text", text, event.token) for text in marks.texts]
        if self.has_lyrics and not scope.row and scope.unsounded in _FOLLOWED:
            melody = scope.melody or self.melody(staff)
            scope = scope if scope.melody else scope._replace(melody=melody)
            melody.staff = melody.staff or staff
            tied = marks.tie or any(head.tie for head in event.heads)
            melody.steps.append(Step(start, end, marks, kind in ("note", "chord"), tied, head))
        return scope

    def _add_syllable(self, event: Event, start: int, end: int, scope: Scope) -> None:
        assert scope.row
        syllables = scope.row.syllables
        if end > start:
            self.moments.add(start)
        if event.kind == "syllable" and event.marks.texts:
            syllables.append(Syllable(start, event.marks.texts[0], event.token))
        if event.marks.hyphen and syllables and not syllables[-1].text.endswith("-"):
            syllables[-1] = syllables[-1]._replace(text=syllables[-1].text + "-")

    def melody(
        self, staff: StaffContext | None, name: str | None = None, new: bool = True
    ) -> Melody:
        """Return a new voice; unless it must be `new`, the last of that name on the staff."""
        for known in reversed(self.named.get(name or "", [])[-_MAX_NAMESAKES:] if not new else []):
            if staff is None or known.staff in (staff, None):
                return known
        scopes = Properties(), self._staves.setdefault(staff, Properties()), self._score
        self.melodies.append(Melody(staff, scopes))
        if name:
            self.named.setdefault(name, []).append(self.melodies[-1])
        return self.melodies[-1]

    def enter(self, context: ContextSpec, scope: Scope, staff: StaffContext | None) -> Scope:
        """Return the scope inside a context. `staff` is that context, or the one around it."""
        if context.type == "Lyrics":
            row = scope.row if not (context.new or context.name) else None
            return Scope(None, row or self._row(context), "Lyrics")
        unsounded = context.type if context.type in tree.UNSOUNDED else None
        if not self.has_lyrics:
            return Scope(None, None, unsounded)
        if not (context.is_voice or context.type == "Devnull"):
            for key, value in context.properties:
                self.set_property(context.type, key, value, 0, Scope(), staff)
            return Scope(None, None, unsounded)
        name = context.name or context.number
        present = scope.melody if not (context.new or name or unsounded) else None
        melody = present or self.melody(staff, name, context.new)
        for key, value in context.properties:
            melody.scopes[0].set(key, value, 0)
        return Scope(melody, None, unsounded)

    def _row(self, context: ContextSpec | None) -> LyricRow:
        if context and not context.new and context.name in self._named_rows:
            return self._named_rows[context.name]
        row = LyricRow(len(self._contexts.staves))
        self.rows.append(row)
        if context:
            row.labelled, row.properties = (
                bool(context.instrument),
                Properties(dict(context.properties)),
            )
            if context.name:
                self._named_rows[context.name] = row
        return row

    def follow(self, follower: Follower, scope: Scope) -> None:
        (scope.row or self._row(None)).followers.append(follower)

    def set_property(
        self,
        context: str,
        name: str,
        value: object,
        now: int,
        scope: Scope,
        staff: StaffContext | None,
    ) -> Scope:
        """Set a property of a voice or of lyrics, and return the scope with any context made."""
        if name in LYRIC_PROPERTIES:
            row = scope.row or self._row(None)
            row.properties.set(name, value, now)
            return scope._replace(row=row) if scope.melody is None else scope
        if context in ("", "Voice", "Bottom"):
            melody = scope.melody or self.melody(staff)
            melody.scopes[0].set(name, value, now)
            return scope._replace(melody=melody)
        on_staff = ContextSpec(context, None, False).is_staff
        owner = self._staves.setdefault(staff, Properties()) if on_staff else self._score
        owner.set(name, value, now)
        return scope
