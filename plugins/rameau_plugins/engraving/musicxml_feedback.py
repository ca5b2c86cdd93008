"""A student's score as MusicXML, with its faults in colour and written over the staff."""

from itertools import groupby
from textwrap import fill

from rameau import MarkedPiece
from rameau_plugins.engraving.feedback import items_of
from rameau_plugins.engraving.musicxml import with_words
from rameau_plugins.engraving.musicxml_labels import (
    Words,
    add_watermark,
    labels_of,
    source_document,
)

_LINE = 95  # Letters.


def marked_musicxml(marked: MarkedPiece) -> str:
    """Return the score with a number at each fault, and their list over the first bar.

    The numbers stand over the lowest staff: over the top one, MuseScore lifts them above the list.
    """
    piece, items = marked.piece, list(items_of(marked))
    colours = {
        head: badge.colour.upper()
        for badge, *_ in reversed(items)
        for note in badge.notes
        for head in note.written
    }
    texts: list[Words] = []
    if marked.written and not (marked.written_in_score and source_document(piece)):
        texts += labels_of(marked.written)
    for tick, together in groupby((item.badge for item in items), lambda badge: badge.start):
        badges = list(together)
        numbers = " ".join(f"({badge.number})" for badge in badges)
        texts.append(Words(tick, f"number-{tick}", numbers, True, colour=badges[0].colour.upper()))
    lines = [f"{name}: {value}" for name, value in marked.facts.items() if name.startswith("Mark")]
    lines += (f"({badge.number}) {place}. {remark.text}" for badge, place, remark in items)
    lines += [] if items else ["No fault was found."]
    text = "\n".join(fill(line, _LINE) for line in lines)
    texts.append(Words(piece.notes[0].start, "remarks", text, above=True, on_top_staff=True))
    return add_watermark(with_words(piece, texts, colours), "check")
