"""The syllables under a MusicXML note, by verse."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from rameau.reading import MAX_VERSES

_LAST_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,2}$")
_JOINERS = str.maketrans("‿_\ue550\ue551\ue552", "     ")
"""Signs of elision, among them those of SMuFL, and extenders."""


class LyricReader:
    """Reads the lyrics of one part. A verse that has only a name keeps its place throughout."""

    def __init__(self) -> None:
        self._named: dict[str, int] = {}

    def read(self, note: Element, earlier: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Return a note's syllables, added to those of an `earlier` head of its chord."""
        verses = list(earlier)
        for position, lyric in enumerate(note.findall("lyric")[:MAX_VERSES]):
            text, verse = _syllable(lyric), self._verse(lyric, position)
            while verse < len(verses) and verses[verse] not in ("", text):
                verse += 1  # A chorus has numbers of its own.
            if text and verse < MAX_VERSES:
                verses += [""] * (verse + 1 - len(verses))
                verses[verse] = text
        return tuple(verses)

    def _verse(self, lyric: Element, position: int) -> int:
        """Return the index of a verse such as `2`, `part1verse2` or `chorus`."""
        name = lyric.get("number", "").strip() or lyric.get("name", "").strip()
        if (verse := _numbered_verse(name[-3:])) is not None:
            return verse
        if name and name not in self._named:
            taken = position in self._named.values()
            self._named[name] = max(self._named.values()) + 1 if taken else position
        return self._named.get(name, position)


@lru_cache(maxsize=256)
def _numbered_verse(ending: str) -> int | None:
    number = _LAST_NUMBER.search(ending)
    return max(0, int(number[0]) - 1) if number else None


def _syllable(lyric: Element) -> str:
    text, goes_on = "", False
    for child in lyric[:]:
        if child.tag == "text":
            text += child.text or ""
        elif child.tag == "elision":
            text, goes_on = text + " ", False
        elif child.tag == "syllabic":
            text += " " if text else ""  # Before version 2.0, an elision has no element.
            goes_on = (child.text or "").strip() in ("begin", "middle")
    if not text.isalpha():
        text = " ".join(text.translate(_JOINERS).split()).removeprefix("- ")
    stem = text.rstrip("- ")
    return stem + "-" if stem and (goes_on or stem != text) else stem
