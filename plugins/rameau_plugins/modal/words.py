"""Where the words, the clauses and the verses of a sung text end."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from rameau import Note, Piece

_PUNCTUATION = tuple(",.;:?!")
_BRACKETS = " [(<«\"')]>»\N{NO-BREAK SPACE}"
_FULL_VERSE = 6  # Syllables.
_SYLLABIC = 0.5  # The share of the notes that have a syllable.
_LONGEST_CLAUSE = 16  # Syllables, on average. A text with longer ones is not punctuated.


class Syllable(NamedTuple):
    """What ends with a syllable. A verse, or line of poetry, ends before a capital letter."""

    letters: str = ""
    word: bool = False
    clause: bool = False
    verse: bool = False
    full_verse: bool = False
    """Whether it ends a verse that is more than a few words."""


def syllables(piece: Piece) -> dict[Note, Syllable]:
    """Return what each syllable ends; or nothing, unless the text shows where phrases end.

    It does if it is punctuated, and is set mostly a note to a syllable. A Kyrie's is not.
    """
    found: dict[Note, Syllable] = {}
    if sum(bool(note.written[0].lyrics) for note in piece.notes) >= _SYLLABIC * len(piece.notes):
        for notes in piece.notes_by_voice.values():
            found |= _of_line(notes)
    clauses = sum(each.clause or each.verse for each in found.values())
    return found if len(found) <= _LONGEST_CLAUSE * clauses else {}


def _of_line(notes: Sequence[Note]) -> dict[Note, Syllable]:
    """Return the syllables of one line: for each note, of the first stanza that has one."""
    texts = ((note, next(filter(None, note.written[0].lyrics), "")) for note in notes)
    sung = [(note, text.strip(_BRACKETS)) for note, text in texts if text]
    found, count = {}, 0
    for (note, text), following in zip_longest(sung, sung[1:]):
        count = 1 if text[:1].isupper() else count + 1
        letters = "".join(filter(str.isalnum, text.lower()))
        word = not text.endswith("-")
        verse = word and (not following or following[1][:1].isupper())
        clause = word and text.endswith(_PUNCTUATION)
        found[note] = Syllable(letters, word, clause, verse, verse and count >= _FULL_VERSE)
    return found
