import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from rameau import Note, Piece, Voice
from rameau_queries.words.syllables import Syllable, text_lines

_VERSE_NUMBER = re.compile(r"^\W*(?:\d{1,2}[.):][-–,&+/ ]*)+")
_BETWEEN_WORDS = re.compile(r"[\s_~‿͜—/\ue000-\uf8ff]+")
"""Spaces, dashes and the signs of elision, which music fonts keep in the private use area."""
_APOSTROPHES = "'’"
_DYNAMIC = re.compile(r"[ms]?p+|[mrs]?f+[pz]?|(?:de)?cresc(?:endo)?|dim(?:in|inuendo)?|rinf")


class Word(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    voice: Annotated[Voice, "The voice that sings it"]
    verse: Annotated[int, "The line of text under the staff, from 1"]
    word: Annotated[str, "The whole word, with apostrophes but no other punctuation"]
    note: Annotated[int | None, "Its first note in `notes`; NULL on a rest or a cue note"]


def lyrics(piece: Piece) -> Iterator[Word]:
    """The words that are sung, with their syllables joined.

    An elision is two words, and a verse number none. A word lasts to the end of its last
    syllable, whose melisma ends at a rest, a fermata or the voice's next syllable. The same word
    at once in two voices of one staff counts once. A verse that is mostly dynamics, such as p and
    cresc., is left out.

    Compared by word.
    """
    words: dict[tuple[int, int, int, str], list[Word]] = {}
    for staff, verse, line in text_lines(piece):
        earlier_lines = set(words)
        found = list(_words(line))
        if 2 * sum(bool(_DYNAMIC.fullmatch(text)) for text, _ in found) > len(found):
            continue
        for text, syllables in found:
            first = syllables[0]
            key = first.head.start, staff, verse, text
            if key not in earlier_lines:
                notes = tuple(dict.fromkeys(note for each in syllables for note in each.notes))
                ticks, voice = (first.head.start, syllables[-1].end), piece.voices[first.head.voice]
                number = first.notes[0].number if first.notes else None
                words.setdefault(key, []).append(Word(notes, ticks, voice, verse, text, number))
    for key in sorted(words, key=lambda key: key[:3]):
        yield from words[key]


def _words(line: Sequence[Syllable]) -> Iterator[tuple[str, list[Syllable]]]:
    """Yield each word of a line of text, with its syllables."""
    word = ""
    syllables: list[Syllable] = []
    for syllable in line:
        for part in _BETWEEN_WORDS.split(_VERSE_NUMBER.sub("", syllable.text)):
            letters = _without_punctuation(part)
            if not (any(map(str.isalpha, letters)) or (word and letters)):
                continue
            if word[-1:].islower() and letters[0].isupper():  # The hyphen is a slip.
                yield word, syllables
                word, syllables = "", []
            word += letters
            syllables.append(syllable)
            if not part.endswith("-"):
                yield word, syllables
                word, syllables = "", []
    if word:
        yield word, syllables


def _without_punctuation(text: str) -> str:
    """Return the letters, digits and apostrophes of some text, and the hyphens between them."""
    kept = (
        character
        for character in unicodedata.normalize("NFC", text)
        if unicodedata.category(character)[0] in "LMN" or character in f"-{_APOSTROPHES}"
    )
    return "".join(kept).strip("-")
