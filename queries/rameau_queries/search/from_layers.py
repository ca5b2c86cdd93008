"""Read the music of a search from a piece's layers, as `tables` does from their rows."""

from collections.abc import Iterator

from rameau import Analysis, Line, Lines, Piece
from rameau_queries.search.music import ChordSpan, LineNote, Music, SungWord
from rameau_queries.words.lyrics import lyrics


def music_of(lines: Lines, analysis: Analysis, with_words: bool) -> Music:
    piece = lines.piece
    top, bass = (list(_notes(line, lines, analysis)) for line in (lines.top, lines.bass))
    words = [
        SungWord(
            *_place(piece, *w.ticks), w.voice.name, w.verse, w.word, [n.number for n in w.notes]
        )
        for w in (lyrics(piece) if with_words else ())
    ]
    attacks = len({note.start for note in piece.notes})
    outer = {*lines.top, *lines.bass}
    inner = list(_notes(Line(n for n in piece.notes if n not in outer), lines, analysis))
    return Music(top, bass, list(_chords(analysis)), words, attacks, inner)


def _place(piece: Piece, start: int, end: int) -> tuple[int, float, float, float]:
    bar, beat = piece.bars.position(start)
    return bar.number, float(beat), start / piece.bars.resolution, end / piece.bars.resolution


def _notes(line: Line, lines: Lines, analysis: Analysis) -> Iterator[LineNote]:
    for note in line:
        label = analysis.label_of(note)
        key = str(label.key) if label and label.key else None
        ends_line = lines.in_parts.next_note(lines.in_line(note)) is None
        place = _place(lines.piece, note.start, note.end)
        yield LineNote(*place, note.number, note.pitch.name, key, analysis.role(note), ends_line)


def _chords(analysis: Analysis) -> Iterator[ChordSpan]:
    piece, previous_end = analysis.piece, None
    for (start, end, label), harmony in zip(analysis.spans, analysis.harmonies, strict=True):
        if not (label.figure and harmony.figure):
            continue
        pivot = next((x for x in label.alternatives if x.key and x.key != label.key), None)
        yield ChordSpan(
            *_place(piece, start, end),
            str(label.key),
            label.figure,
            harmony.figure,
            str(pivot.key) if pivot else None,
            pivot.figure if pivot else None,
            follows=previous_end == start and start not in piece.bars.jumps,
        )
        previous_end = end
