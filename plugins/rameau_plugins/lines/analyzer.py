"""Choosing for each player how its lines are found, and naming them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from rameau import Lines, Note, Piece, VoiceKind, lazy
from rameau.theory import CHOIR, has_chords, has_sung_compass, in_single_voices, is_instrument, line_of, singers, top_line
from rameau_plugins.lines.figures import bass_notes
from rameau_plugins.lines.four_parts import four_parts
from rameau_plugins.lines.free import cells_of, free_lines, strands_of
from rameau_plugins.lines.inner import Stream, inner_lines
from rameau_plugins.lines.outer import Texture
from rameau_plugins.lines.players import Player, hands_of, is_packed, players_of, real_voices
from rameau_plugins.lines.thickness import is_solo, is_steady

if TYPE_CHECKING:
    from rameau_plugins.lines.linking import Linker

_linker = lazy("rameau_plugins.lines.linking:Linker")

_FEW_FIGURES = {2: 0.1, 3: 0.25}
"""For two voices, and for more, the share of notes in figures up to which they are counterpoint."""
_FEW_CHORDS = 0.03  # The share of the notes that such voices may add in chords.
_COMPOUND, _WIDE_COMPOUND = 0.75, 0.1
"""The share of notes in figures that makes a melody compound; that of one too wide to be sung."""
_MANY_FIGURES, _SHORT = 0.4, 100
_TWO_OCTAVES, _FIDDLE = 24, 29
_LONG, _LOW = 260, 48
_EXERCISE = 64  # The most chords in an exercise, whose parts need not be singable.


class _Found(NamedTuple):
    """One player's lines from the top down, each with its name and kind."""

    lines: list[tuple[str, VoiceKind, Sequence[Note]]]
    held: Sequence[Note] = ()
    as_written: bool = False


def lines(piece: Piece) -> Lines:
    """The written voices where they are real; else the lines of chords, figures and MIDI tracks."""
    if not piece.notes or _is_choir(piece):
        return Lines(piece)
    players = players_of(piece)
    if parts := _four_part_writing(piece, players):
        return Lines(piece, dict(zip(CHOIR, parts, strict=True)), line_of(parts[0]))
    found = [_lines_of(player, piece, player is players[-1], len(players) == 1) for player in players]
    melody = _melody(piece, players, found)
    if all(each.as_written for each in found):
        return Lines(piece, melody=melody)
    named: dict[str, Sequence[Note]] = {}
    kinds: dict[str, VoiceKind] = {}
    for name, kind, notes in (line for each in found for line in each.lines if line[2]):
        while name in named:
            name += "'"
        named[name], kinds[name] = notes, kind
    return Lines(piece, named, melody, [note for each in found for note in each.held], kinds)


def _is_choir(piece: Piece) -> bool:
    """Return whether every voice is a singer with one note at a time, which needs no more work."""
    return len(singers(piece)) == len(piece.voices) == len(piece.notation.staves) and not has_chords(piece.notes)


def _melody(piece: Piece, players: Sequence[Player], found: Sequence[_Found]) -> Sequence[Note]:
    """Return the top line where it is not the first line: a singer's, or a whole solo melody."""
    if len(players) == 1:
        return piece.notes if len(piece.notes_by_voice) == 1 and not has_chords(piece.notes) and not found[0].as_written else ()
    singer = next((player for player in players if player.is_single and player.is_sung), None)
    if singer and singer is not players[0] and not players[0].is_sung:
        return line_of(singer.notes)
    if found[0].as_written and not all(each.as_written for each in found):
        return top_line(piece)
    return ()


def _four_part_writing(piece: Piece, players: Sequence[Player]) -> list[list[Note]] | None:
    """Return soprano, alto, tenor and bass, if the piece is a hymn or an exercise in chords."""
    ensemble = len(players) > 1 and len(piece.notation.staves) > len(players)
    if ensemble or any(map(is_instrument, piece.voices)):
        return None
    packed = any(map(is_packed, players))
    parts = four_parts(piece) if packed or has_chords(piece.notes) else None
    return parts if parts and _are_sung(parts) else None


def _are_sung(parts: Sequence[Sequence[Note]]) -> bool:
    """Return whether parts could be a choir's: of a singer's compass, and not doubled in octaves."""
    onsets = len({note.start for part in parts for note in part})
    if not all(parts) or (onsets > _EXERCISE and not all(map(has_sung_compass, parts))):
        return False
    moves = [
        {(b.start, a.pitch.fifths, b.pitch.fifths) for a, b in pairwise(part) if a.pitch.fifths != b.pitch.fifths}
        for part in parts
    ]
    octaves = len({move for upper, lower in combinations(moves, 2) for move in upper & lower})
    return octaves < max(3, min(onsets / 2, 6 + onsets / 20))


def _lines_of(player: Player, piece: Piece, is_lowest: bool, is_alone: bool) -> _Found:
    if player.is_single:
        return _single_part(player, piece, is_lowest)
    notes, hands, packed = player.notes, hands_of(player), is_packed(player)
    prefix = "" if is_alone else player.name
    solo = not any(hands.values()) and is_solo(notes)
    if solo or (not packed and in_single_voices(notes)):
        strands = [line_of(voice) for voice in player.voices.values()]
        figured = len(cells_of(notes, strands, hands, piece.bars)) / len(notes)
        if solo and not _is_compound(player, piece, figured):
            return _single_part(player, piece, is_lowest=False)
        if not solo and _is_counterpoint(player, piece, figured):
            return _as_written(player)
    linker = _linker(notes, piece.bars, not packed)
    preceding = linker.links()
    strands = strands_of(notes, preceding)
    cells = cells_of(notes, strands, hands, piece.bars)
    if not solo and _is_in_parts(linker, len(cells) / len(notes)):
        return _steady(linker, prefix)
    top, inner, bass, held = free_lines(Texture(notes, piece.bars, hands, strands, cells), preceding, solo)
    return _Found(list(_named(prefix, [top, *inner, bass], free=True)), held)


def _is_compound(player: Player, piece: Piece, figured: float) -> bool:
    """Return whether a lone line stands for several. A song or a folk tune that leaps does not."""
    notes = player.notes
    if player.is_sung or (len(player.voices) == 1 and singers(piece)):
        return False
    heights = [note.pitch.midi for note in notes]
    compass, unlike_a_tune = max(heights) - min(heights), len(notes) > _LONG or min(heights) < _LOW
    if compass < (_TWO_OCTAVES if unlike_a_tune else _FIDDLE):
        return figured >= _COMPOUND
    melody = line_of(notes)
    implied = 2 * len(bass_notes(melody, piece.bars)) + len(notes) - len(melody)
    return figured + implied / len(notes) >= _WIDE_COMPOUND


def _is_counterpoint(player: Player, piece: Piece, figured: float) -> bool:
    """Return whether a player's voices, which have few chords, are its lines."""
    count, notes = real_voices(player, piece), player.notes
    if player.is_sung or (count and player.voices.keys() <= singers(piece).keys()):
        return count > 0
    added = len(notes) - len({(note.voice, note.start) for note in notes})
    if count < 2 or added > max(count, _FEW_CHORDS * len(notes)):
        return False
    return figured <= _FEW_FIGURES[min(count, 3)]


def _as_written(player: Player) -> _Found:
    return _Found([(v.name, "part", notes) for v, notes in player.voices.items()], as_written=True)


def _single_part(player: Player, piece: Piece, is_lowest: bool) -> _Found:
    """Return a player's voices, with the other notes of its double stops in inner lines."""
    if not has_chords(player.notes) or player.is_sung or singers(piece).keys() & player.voices.keys():
        return _as_written(player)
    main: list[tuple[str, VoiceKind, Sequence[Note]]] = []
    others = []
    for voice, notes in player.voices.items():
        line: list[Note] = []
        for start, group in groupby(notes, lambda note: note.start):
            chord = list(group)
            if not line or line[-1].end <= start:
                line.append(chord.pop(-1 if is_lowest else 0))
            others += [Stream(note.start, note.end, [note]) for note in chord]
        main.append((voice.name, "part", line))
    inner = _named(player.name, [[], *inner_lines(others, {}, piece.bars), []], free=True)
    return _Found([*inner, *main] if is_lowest else [*main, *inner])


def _is_in_parts(linker: "Linker", figured: float) -> bool:
    """Return whether merged notes are an ensemble's parts. In a few bars, only thickness tells."""
    if is_steady(linker.notes) and figured <= _FEW_FIGURES[2] and len(linker.notes) < _SHORT:
        return True
    return len(linker.notes) >= _SHORT and linker.in_parts and figured <= _MANY_FIGURES


def _steady(linker: "Linker", prefix: str) -> _Found:
    parts, left = linker.parts()
    count = len(parts)
    sung = not prefix and _are_sung(parts)
    added = inner_lines((Stream(note.start, note.end, [note]) for note in left), {}, linker.bars)
    found = list(_named(prefix, [*parts[:-1], *added, parts[-1]], free=True))
    if sung:
        for index in (*range(count - 1), -1):
            name = CHOIR[index] if count == len(CHOIR) else found[index][0]
            found[index] = name, "part", found[index][2]
    return _Found(found)


def _named(prefix: str, notes: Sequence[Sequence[Note]], free: bool) -> Iterator[tuple[str, VoiceKind, Sequence[Note]]]:
    """Yield lines as `Top`, `Inner 1` and `Bass`, or with a prefix as `Piano top` and so on."""
    names = ["top", *(f"inner {number}" for number in range(1, len(notes) - 1)), "bass"]
    for name, line in zip(names, notes, strict=True):
        kind: VoiceKind = "inner" if name.startswith("inner") else "outer"
        yield f"{prefix} {name}" if prefix else name.capitalize(), kind, line
