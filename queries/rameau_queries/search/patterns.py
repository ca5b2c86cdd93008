"""Parse a pattern: parts such as `top: 6 5 4 3; bass: 4 3 2 1`, with one element for each stage."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from rameau import Place, UsageError
from rameau.commands import counted
from rameau.reading import excerpt, load_grammar
from rameau_queries.search.vocabulary import ANY, RUN, Kind, nearest_word, read_word

Element = tuple[str, ...]
"""A wildcard, or alternative words of which one must match."""

LONGEST_RUN = 8

_MOST_STAGES = 64
_KINDS: dict[str, tuple[Kind, ...]] = {
    "": ("degree", "interval", "numeral"),
    "top": ("degree", "interval"),
    "bass": ("degree", "interval"),
    "chords": ("numeral",),
    "rhythm": ("value",),
    "lyrics": ("word",),
}
_NAMES = {
    alias: name
    for name, aliases in {
        "top": "top soprano sop melody treble upper",
        "bass": "bass lower",
        "chords": "chords chord harmony numerals",
        "rhythm": "rhythm rhythms durations",
        "lyrics": "lyrics lyric words text",
        "key": "key",
    }.items()
    for alias in aliases.split()
}
_NOUNS = {
    "degree": "a degree",
    "interval": "an interval",
    "numeral": "a numeral",
    "value": "a note value",
    "word": "a word",
}
_FORMS = 'write numerals as in "ii65 V I", degrees as in "3 2 1", or intervals as in "+4 -2 M2"'
_PARTS = 'the parts are top, bass, chords, rhythm and lyrics, as in "top: 3 2 1; bass: 1 5 1"'
_HINTS = {
    "degree": "write degrees as 1 to 7, or as b3 and #4, with spaces between",
    "interval": "write intervals as +3 and -2, or as M3 and m-2; P1 is a repeated note",
    "numeral": "write numerals as in V65/V, viio7 or iiø65, with spaces between",
    "value": "write 1 for a whole note, 4 for a quarter, 8. for a dotted eighth, 12 for a triplet",
    "word": "write whole words, with spaces between; Herr* is any word that starts so",
}
_ONE_KEY = "a pattern is sought in every key; to keep one, add --where \"key = 'C'\""
_PLAIN = str.maketrans(
    dict.fromkeys('\n"“”„«»`→>', " ") | dict.fromkeys("–—−\u2010\u2011", "-") | {"\uff1a": ":"}
)
_QUOTE = re.compile("(?<!\\w)['\u2018’]|['\u2018’](?!\\w)")
_DASH = re.compile(r"(?<!\S)-+(?!\S)")


class Part(NamedTuple):
    kind: Kind
    stages: tuple[Element, ...]
    """An interval stands at the stage that it leads to, so the first stage then has `?`."""


class Pattern(NamedTuple):
    parts: Mapping[str, Part]
    """By name: top, bass, chords, rhythm or lyrics. All have the same number of stages."""
    any_key: bool
    """Whether it may also be read with its last chord as the tonic."""
    is_bare_melody: bool
    """Whether it is only degrees or intervals, without the name of a part."""

    @property
    def is_progression(self) -> bool:
        """Whether it is only numerals, within one key."""
        return set(self.parts) == {"chords"} and not self.any_key


def parse_pattern(text: str, start: int = 0, place: Place | None = None) -> Pattern:
    """Return the pattern in a line of text, from an index on. Errors are said to be at `place`."""
    return _Parser(text.replace("\n", " "), start, place or Place(Path("pattern"), 1)).pattern()


@cache
def _grammar() -> Lark:
    return load_grammar("search")


class _Word(NamedTuple):
    text: str
    offset: int


class _Written(NamedTuple):
    """A part as it is typed."""

    name: _Word | None
    elements: list[list[_Word]]


class _Parser(NamedTuple):
    text: str
    start: int
    place: Place

    def pattern(self) -> Pattern:
        parts: dict[str, Part] = {}
        written, any_key = list(self._written_parts()), False
        for each in written:
            name = self._name(each.name) if each.name else ""
            first = each.name or each.elements[0][0]
            if not each.elements:
                raise self._error(first, f"{name} has nothing after it", _PARTS)
            if name == "key":
                any_key = self._any_key(each)
                continue
            part = self._part(name, each.elements)
            name = name or ("chords" if part.kind == "numeral" else "top")
            if name in parts:
                raise self._error(first, f"the pattern has {name} twice", _PARTS)
            parts[name] = part
            self._check_stages(parts, first)
        if all(stage[0] in (ANY, RUN) for part in parts.values() for stage in part.stages):
            whole = _Word(self.text[self.start :], self.start)
            raise self._error(whole, f"the pattern {'has only wildcards' if parts else 'is empty'}")
        return Pattern(parts, any_key, set(parts) == {"top"} and not any(w.name for w in written))

    def _written_parts(self) -> Iterator[_Written]:
        plain = " " * self.start + self.text[self.start :].translate(_PLAIN)
        plain = _DASH.sub(lambda dash: " " * len(dash[0]), _QUOTE.sub(" ", plain))
        try:
            items = _grammar().parse(plain).children
        except UnexpectedInput as error:
            ended = getattr(getattr(error, "token", None), "type", None) == "$END"
            index = len(plain.rstrip()) if ended else error.column - 1
            missing = "a part's name" if plain[index:].startswith(":") else "a word"
            raise self._error(_Word(" ", index), f"{missing} is missing here") from None
        part = _Written(None, [])
        for item in [*items, Token("SEMICOLON", ";")]:
            tokens = item.children if isinstance(item, Tree) else [item]
            words = [_Word(str(t), t.start_pos or 0) for t in tokens if isinstance(t, Token)]
            if isinstance(item, Tree) or item.type in ("ANY", "RUN"):
                part.elements.append(words)
                continue
            if part.name or part.elements:
                yield part
            part = _Written(words[0] if item.type == "NAME" else None, [])

    def _name(self, word: _Word) -> str:
        name = word.text.rstrip(": \t")
        if name.lower() in _NAMES:
            return _NAMES[name.lower()]
        hint = _PARTS
        if name.lower() in ("alto", "tenor", "inner"):
            hint = f"write top: and add --voice {name.lower()}"
        elif re.fullmatch("[A-Ga-g][#b♯♭]?", name):
            hint = _ONE_KEY
        elif close := get_close_matches(name.lower(), _NAMES, n=1):
            hint = f"{self._suggestion({word: _NAMES[close[0]] + ':'})} {hint}"
        raise self._error(word, f'there is no part called "{name}"', hint)

    def _any_key(self, part: _Written) -> bool:
        for word in (word for element in part.elements for word in element):
            if word.text.lower() != "any":
                hint = f"{_ONE_KEY}, or --mode minor"
                raise self._error(word, '"any" is the only word that can follow key', hint)
        return True

    def _part(self, name: str, written: list[list[_Word]]) -> Part:
        kinds = _KINDS[name]
        elements = [each for element in written for each in _without_dashes(element, kinds)]
        if len(elements) > _MOST_STAGES:
            message = f"the pattern has more than {_MOST_STAGES} stages"
            raise self._error(elements[_MOST_STAGES][0], message, "search for less")
        for edge in elements[0][0], elements[-1][0]:
            if edge.text == RUN:
                raise self._error(edge, "* cannot begin or end a pattern", "use ? for any one")
        words = [word for element in elements for word in element if word.text not in (ANY, RUN)]
        kind = next((k for word in words for k in kinds if read_word(word.text, k)), None)
        if wrong := [word for word in words if not (kind and read_word(word.text, kind))]:
            raise self._wrong_words(wrong, (kind,) if kind else kinds)
        kind = kind or kinds[0]
        stages = [tuple(read_word(w.text, kind) or w.text for w in each) for each in elements]
        return Part(kind, tuple([(ANY,), *stages] if kind == "interval" else stages))

    def _wrong_words(self, words: list[_Word], kinds: tuple[Kind, ...]) -> UsageError:
        """Return an error about the first of some words, with a pattern that mends them all."""
        first, hint = words[0], _HINTS[kinds[0]] if kinds != _KINDS[""] else _FORMS
        name, _, rest = first.text.lower().partition("=")
        guesses = [[nearest_word(word.text, kind) for word in words] for kind in kinds]
        if name in _NAMES:
            hint = f"{self._suggestion({first: f'{_NAMES[name]}: {rest}'.strip()})} {_PARTS}"
        elif re.fullmatch(r"[A-H][#b♯♭]?\d?", first.text):
            hint = f"a pattern is sought in every key, so it has no note names; {hint}"
        elif "numeral" not in kinds and read_word(first.text, "numeral"):
            hint = 'numerals go in a part of their own, as in "top: 3 2 1; chords: I V I"'
        elif near := next(filter(all, guesses), None):
            hint = f"{self._suggestion(dict(zip(words, map(str, near), strict=True)))} {hint}"
        *others, last = (_NOUNS[kind] for kind in kinds)
        noun = f"{', '.join(others)} or {last}" if others else last
        return self._error(first, f'"{first.text}" is not {noun}', hint)

    def _check_stages(self, parts: Mapping[str, Part], where: _Word) -> None:
        """Raise unless the newest part has the stages of the first."""
        (first, model), *_ = parts.items()
        *_, (name, part) = parts.items()
        if len(part.stages) != len(model.stages):
            has = f"{name} has {counted(len(part.stages), 'stage')}"
            hint = "give each part as many, with ? for any"
            if "interval" in (part.kind, model.kind):
                hint += "; three intervals make four stages"
            raise self._error(where, f"{has}, but {first} has {len(model.stages)}", hint)
        if [RUN in stage for stage in part.stages] != [RUN in stage for stage in model.stages]:
            message = f"{name} and {first} have * at different stages"
            raise self._error(where, message, "put it at the same stage in every part")

    def _suggestion(self, replacements: Mapping[_Word, str]) -> str:
        text = self.text
        for word, replacement in reversed(list(replacements.items())):
            text = text[: word.offset] + replacement + text[word.offset + len(word.text) :]
        return f'did you mean "{text[self.start :].strip()}"?'

    def _error(self, word: _Word, message: str, hint: str = _FORMS) -> UsageError:
        place = self.place._replace(column=word.offset + 1)
        lines = "\n" * ((place.line or 1) - 1) + self.text
        return UsageError(message, place, hint, excerpt(lines, place, len(word.text)))


def _without_dashes(element: list[_Word], kinds: tuple[Kind, ...]) -> list[list[_Word]]:
    """Return the elements of `6-5-4|#4-3`. A dash that belongs to a word, as in `M-2`, stays."""
    elements: list[list[_Word]] = [[]]
    for word in element:
        pieces = [_Word(m[0], word.offset + m.start()) for m in re.finditer("[^-]+", word.text)]
        if word.text[0] in "+-" or any(read_word(word.text, kind) for kind in kinds):
            pieces = [word]
        elements[-1].append(pieces[0])
        elements += [[piece] for piece in pieces[1:]]
    return elements
