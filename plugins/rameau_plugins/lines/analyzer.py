"""Choosing for each player how its lines are found, and naming them."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from rameau import BarMap, Lines, Note, Piece, VoiceKind, lazy
from rameau.theory import CHOIR, has_chords, is_instrument, line_of, singers, top_line
from rameau_plugins.lines.four_parts import could_be_sung, four_parts
from rameau_plugins.lines.free import cells_of, free_lines, strands_of
from rameau_plugins.lines.inner import Stream, inner_lines
from rameau_plugins.lines.outer import Texture
from rameau_plugins.lines.players import Player, players_of
from rameau_plugins.lines.thickness import is_solo, is_steady
from rameau_plugins.lines.written import is_compound, is_counterpoint

if TYPE_CHECKING:
    from rameau_plugins.lines.linking import Linker

_linker = lazy("rameau_plugins.lines.linking:Linker")

_SHORT = 56  # In fewer notes, the network cannot tell an ensemble's parts from a keyboard's.
_FIGURED_EXERCISE, _FIGURED_ENSEMBLE = 0.1, 0.4  # The most of their notes in broken chords.


class _Line(NamedTuple):
    name: str
    kind: VoiceKind
    notes: Sequence[Note]


class _Found(NamedTuple):
    """One player's lines, from the top down."""

    lines: list[_Line]
    held: Sequence[Note] = ()
    melody: Sequence[Note] = ()
    as_written: bool = False


def lines(piece: Piece) -> Lines:
    """The written voices where they are real; else the lines of chords, figures and MIDI tracks."""
    open_choir = len(singers(piece)) == len(piece.voices) == len(piece.notation.staves)
    if not piece.notes or (open_choir and not has_chords(piece.notes)):
        return Lines(piece)
    players = players_of(piece)
    if parts := _four_part_writing(piece, players):
        return Lines(piece, dict(zip(CHOIR, parts, strict=True)))
    found = [_lines_of(player, piece, players) for player in players]
    melody = _melody(piece, players, found)
    if all(each.as_written for each in found):
        return Lines(piece, melody=melody)
    named: dict[str, Sequence[Note]] = {}
    kinds: dict[str, VoiceKind] = {}
    for name, kind, notes in (line for each in found for line in each.lines if line.notes):
        while name in named:
            name += "'"
        named[name], kinds[name] = notes, kind
    return Lines(piece, named, melody, [note for each in found for note in each.held], kinds)


def _melody(piece: Piece, players: Sequence[Player], found: Sequence[_Found]) -> Sequence[Note]:
    """Return the top line where it may not be the first line, as a singer's under a violin."""
    singer = next((player for player in players if player.is_single and player.is_sung), None)
    if singer and not players[0].is_sung:
        return line_of(singer.notes)
    if found[0].as_written and not all(each.as_written for each in found):
        return top_line(piece)
    return found[0].melody


def _four_part_writing(piece: Piece, players: Sequence[Player]) -> list[list[Note]] | None:
    """Return soprano, alto, tenor and bass, if the piece is a hymn or an exercise in chords."""
    accompanied = len(piece.notation.staves) > len(players) > 1
    if accompanied or any(map(is_instrument, piece.voices)):
        return None
    packed = any(player.is_packed for player in players)
    parts = four_parts(piece, packed) if packed or has_chords(piece.notes) else None
    return parts if parts and could_be_sung(parts) else None


def _lines_of(player: Player, piece: Piece, players: Sequence[Player]) -> _Found:
    if player.is_single:
        return _single_part(player, piece, is_lowest=player is players[-1])
    notes, bars, prefix = player.notes, piece.bars, player.name if len(players) > 1 else ""
    solo = not any(player.hands.values()) and is_solo(notes)
    if solo and not is_compound(player, piece):
        return _single_part(player, piece, is_lowest=False)
    if not solo and is_counterpoint(player, piece):
        return _as_written(player)
    linker = _linker(notes, bars, not player.is_packed)
    preceding = linker.links()
    strands = strands_of(notes, preceding)
    texture = Texture(
        notes, bars, player.hands, strands, cells_of(notes, strands, player.hands, bars)
    )
    if not solo and (found := _in_parts(linker, len(texture.cells) / len(notes), prefix)):
        return found
    top, inner, bass, held = free_lines(texture, preceding, solo)
    return _Found(_named(prefix, top, inner, bass), held, line_of(notes) if solo else ())


def _as_written(player: Player) -> _Found:
    voices = player.voices.items()
    return _Found([_Line(voice.name, "part", notes) for voice, notes in voices], as_written=True)


def _single_part(player: Player, piece: Piece, is_lowest: bool) -> _Found:
    """Return a player's voices, with the other notes of its double stops in inner lines."""
    sung = player.is_sung or singers(piece).keys() & player.voices.keys()
    if sung or not has_chords(player.notes):
        return _as_written(player)
    main, others = [], []
    for voice, notes in player.voices.items():
        line: list[Note] = []
        for start, group in groupby(notes, lambda note: note.start):
            chord = list(group)
            if not line or line[-1].end <= start:
                line.append(chord.pop(-1 if is_lowest else 0))
            others += chord
        main.append(_Line(voice.name, "part", line))
    inner = _named(player.name, [], _by_nearness(others, piece.bars), [])
    return _Found([*inner, *main] if is_lowest else [*main, *inner])


def _in_parts(linker: "Linker", figured: float, prefix: str) -> _Found | None:
    """Return a fixed number of parts, if the notes are an ensemble's, or an exercise's chords."""
    notes = linker.notes
    ensemble = len(notes) >= _SHORT and linker.in_parts and figured <= _FIGURED_ENSEMBLE
    if not (ensemble or (figured <= _FIGURED_EXERCISE and is_steady(notes))):
        return None
    parts, left = linker.parts()
    sung = not prefix and could_be_sung(parts)
    if not (ensemble or sung):
        return None
    found = _named(prefix, parts[0], [*parts[1:-1], *_by_nearness(left, linker.bars)], parts[-1])
    for index in (*range(len(parts) - 1), -1) if sung else ():
        name = CHOIR[index] if len(parts) == len(CHOIR) else found[index].name
        found[index] = _Line(name, "part", found[index].notes)
    return _Found(found)


def _by_nearness(notes: Sequence[Note], bars: BarMap) -> list[list[Note]]:
    return inner_lines((Stream(note.start, note.end, [note]) for note in notes), {}, bars)


def _named(
    prefix: str, top: Sequence[Note], inner: Sequence[Sequence[Note]], bass: Sequence[Note]
) -> list[_Line]:
    """Return lines as `Top`, `Inner 1` and `Bass`, or with a prefix as `Piano top` and so on."""

    def line(name: str, kind: VoiceKind, notes: Sequence[Note]) -> _Line:
        return _Line(f"{prefix} {name}" if prefix else name.capitalize(), kind, notes)

    between = (line(f"inner {number}", "inner", notes) for number, notes in enumerate(inner, 1))
    return [line("top", "outer", top), *between, line("bass", "outer", bass)]
