"""People's version of the `phrases` layer: a sheet's cadence and phrase labels, or phrase marks."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence

from rameau.analyzers.cadence_readings import CadenceReader
from rameau.model.analysis import Analysis
from rameau.model.bars import bar_ticks
from rameau.model.layers import Cadence, Lines, Phrase, Phrases
from rameau.model.notation import Annotation
from rameau.model.piece import Piece
from rameau.model.sheet import CLOSE, OPEN, PhraseMark
from rameau.model.terms import DECLARED, PARTLY_CHECKED, SHEET

_MIN_COVERAGE = 0.75  # Editors of piano music mark a phrase here and there, and mean no more.


def labelled_phrases(
    marks: Sequence[PhraseMark], lines: Lines, analysis: Analysis, checked: Container[int] = ()
) -> Phrases:
    """Return the phrases that an analyst has labelled, with all the labelled cadences.

    Those at the `checked` ticks are a person's even in a partly checked analysis.
    """
    piece, reader = lines.piece, CadenceReader(lines, analysis)
    source = PARTLY_CHECKED if analysis.source == PARTLY_CHECKED else SHEET
    marks = [mark for mark in marks if mark.tick < piece.bars.bars[-1].end]
    opens = sorted({mark.tick for mark in marks if mark.text == OPEN})
    types = {mark.tick: mark.text for mark in marks if mark.text not in (OPEN, CLOSE)}
    closes = sorted({mark.tick for mark in marks if mark.text == CLOSE} or types)
    cadences = []
    for tick, name in sorted(types.items()):
        if cadence := reader.reading(tick, name) or reader.plain(tick, name):
            sign = "fermata" if has_fermata(piece, tick) else "label"
            own = SHEET if tick in checked else source
            cadences.append(cadence._replace(type=name, sign=sign, source=own))
    found = phrases_between(opens, closes, cadences, analysis)
    return Phrases(phrase._replace(source=source) for phrase in found)


def has_fermata(piece: Piece, tick: int) -> bool:
    """Return whether a note with a fermata sounds at a tick."""
    return any(segment.fermata for segment in piece.segments_between(tick, tick + 1))


def phrases_between(
    opens: Sequence[int], closes: Sequence[int], cadences: Sequence[Cadence], analysis: Analysis
) -> Phrases:
    """Return a phrase for each tick at which one's last chord arrives, with the cadences.

    A phrase starts at the first of the `opens` since the last close, or else as the last one ends.
    It lasts to the end of its last chord. All three sequences are in order.
    """
    phrases: list[Phrase] = []
    endings = _endings(opens, closes, cadences, analysis.piece)
    for before, close, (cadence, others) in zip([-1, *closes], closes, endings, strict=False):
        start = min([*_first_from(opens, before), close])
        if start == close:
            start = min(phrases[-1].end if phrases else 0, close)
        end = _phrase_end(max(close, cadence.start if cadence else 0), opens, analysis)
        phrases.append(Phrase(start, end, cadence, close, others))
    return Phrases(phrases)


def with_cadences(phrases: Phrases, cadences: Sequence[Cadence], piece: Piece) -> Phrases:
    """Return phrases, each of which has an `arrival`, with some cadences shared out among them."""
    opens, closes = [phrase.start for phrase in phrases], [x.arrival or 0 for x in phrases]
    endings = _endings(opens, closes, cadences, piece)
    return Phrases(
        phrase._replace(cadence=cadence, other_cadences=others)
        for phrase, (cadence, others) in zip(phrases, endings, strict=True)
    )


def _endings(
    opens: Sequence[int], closes: Sequence[int], cadences: Sequence[Cadence], piece: Piece
) -> Iterator[tuple[Cadence | None, tuple[Cadence, ...]]]:
    """Yield for each close the cadence that ends its phrase, and the phrase's other cadences.

    That is the nearest within a bar, since the last chord may begin with suspensions.
    """
    taken = 0
    for index, close in enumerate(closes):
        bar = bar_ticks(piece.bars.bar_at(close).meter, piece.bars.resolution)
        stop = len(cadences)
        if index + 1 < len(closes):
            limit = min(close + bar + 1, closes[index + 1], *_first_from(opens, close))
            stop = bisect_left(cadences, max(limit, close + 1), key=lambda each: each.start)
        inside, taken = cadences[taken:stop], max(taken, stop)
        near = (each for each in inside if abs(each.start - close) <= bar)
        cadence = min(near, key=lambda each: abs(each.start - close), default=None)
        yield cadence, tuple(each for each in inside if each is not cadence)


def _first_from(ticks: Sequence[int], tick: int) -> Sequence[int]:
    """Return the first of some ordered ticks that is not before a tick, or none of them."""
    index = bisect_left(ticks, tick)
    return ticks[index : index + 1]


def _phrase_end(arrival: int, opens: Sequence[int], analysis: Analysis) -> int:
    """Return the end of a phrase's last chord, or of its first notes if a phrase begins there."""
    span, piece = analysis.span_at(arrival), analysis.piece
    end = span.end if span else piece.bars.bar_at(arrival).end
    following = bisect_right(opens, arrival)
    if following and opens[following - 1] == arrival:
        return min([end, *(s.end for s in piece.segments_between(arrival, arrival + 1))])
    return min([end, *opens[following : following + 1]])


def marked_spans(marks: Sequence[Annotation], piece: Piece) -> list[tuple[int, int]]:
    """Return the phrases on the highest staff whose marks cover most of the piece, if any does."""
    if not (marks and piece.notes):
        return []
    length = piece.segments[-1].end - piece.segments[0].start
    for staff in sorted({mark.staff for mark in marks}):
        ends = {head.start: head.end for head in piece.notation.written if head.staff == staff}
        spans = list(_spans([mark for mark in marks if mark.staff == staff], ends))
        if sum(end - start for start, end in spans) >= _MIN_COVERAGE * length:
            return spans
    return []


def _spans(marks: Sequence[Annotation], ends: dict[int, int]) -> Iterator[tuple[int, int]]:
    """Yield each phrase. Of nested ones the inner are taken, and two may share a note."""
    opens = sorted({mark.start for mark in marks if mark.text == OPEN})
    previous = -1
    for close in sorted({mark.start for mark in marks if mark.text == CLOSE}):
        starts = [tick for tick in opens if previous <= tick < close]
        if close in ends and (starts or close in opens):
            yield max(starts, default=close), ends[close]
        previous = close if starts else close + 1  # A phrase of one note opens no other.


def marked_phrases(spans: Sequence[tuple[int, int]], analysis: Analysis) -> Phrases:
    """Return the phrases of a score's own marks, with no cadences."""
    phrases = []
    for start, end in spans:
        sounding = analysis.piece.segments_between(start, end)
        if not sounding:
            continue
        arrival = max(note.start for note in sounding[-1].notes)
        span = analysis.span_at(arrival)
        if span and span.label.chord:
            arrival = span.start
        phrases.append(Phrase(start, end, None, max(start, arrival), source=DECLARED))
    return Phrases(phrases)
