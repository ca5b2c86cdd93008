"""Telling which of a score's words are Roman numerals, figures or chord symbols.

One word proves little, since "I" is English, "vi" is Italian and "V" is a guitar's position. So
each row is judged as a whole: one kind of text, or one verse, on one staff.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from string import digits

from rameau.formats.sheets.dcml_labels import split_label
from rameau.formats.sheets.typed_numerals import FIGURES_ALONE, is_chord, typed_words
from rameau.model.notation import Annotation, Notation

_MOST = 0.7
_SYMBOL = re.compile(
    r"N\.?C\.?|[A-G][#b]?(?:maj|min|dim|aug|sus|add|alt|[mMo°ø+Δ(),#b-]|\d)*(?:/[A-G][#b]?)?"
)
_FIGURE = re.compile(r"[#bn]?[2-9][#bn+\\]?|[#bn]")
_WORD = re.compile(r"(?![IViv]{3})[^\W\d]{3}")
_SHORT_DIRECTION = re.compile(r"[pmfsrz]+|tr|a ?\d|8v[ab]|D\.? ?[CS]\.?|\W{2,}")
_ACCIDENTALS = str.maketrans("♯♭♮", "#bn")


def with_text_sorted(notation: Notation) -> Notation:
    """Return the notation with each row of text under its true kind, and other words dropped.

    A verse of numerals or figures leaves the lyrics and joins the annotations.
    """
    rows: dict[tuple[str, int], list[Annotation]] = defaultdict(list)
    for annotation in notation.annotations:
        rows[annotation.kind, annotation.staff].append(annotation)
    verses = _verses(notation)
    if not (rows or verses):
        return notation
    lowest = len(notation.staves) - 1
    in_dcml = uses_dcml(notation.annotations)
    found = [a for row in rows.values() for a in _classified_row(row, in_dcml, lowest)]
    numerals = {key for key, row in verses.items() if _are_numerals(row, lowest)}
    if not in_dcml and (numerals or any(a.kind == "numeral" for a in found)):
        # Keys and cadences are often typed in a row of their own.
        numerals |= {key for key, row in verses.items() if all(map(_is_key_or_cadence, row))}
        taken = {(a.start, a.staff, a.text) for a in found}
        extra = (a for a in notation.annotations if a.kind == "text" and _is_key_or_cadence(a))
        found += [a._replace(kind="numeral") for a in extra if (*a[:2], a.text) not in taken]
    figures = _figure_verses(verses, numerals, lowest)
    for key in sorted(numerals):
        found += (a._replace(kind="numeral") for a in verses[key])
    found = _with_figures(found, [a for key in sorted(figures) for a in verses[key]])
    annotations = tuple(sorted(found, key=lambda annotation: annotation.start))
    return replace(_without_verses(notation, numerals | figures), annotations=annotations)


def uses_dcml(labels: Sequence[Annotation]) -> bool:
    """Return whether some label names the main key in DCML's notation, as `G.I` does."""
    parts = (split_label(label.text) for label in labels if "." in label.text)
    return any(part and part.main_key and (part.chord or part.marks) for part in parts)


def _verses(notation: Notation) -> dict[tuple[int, int], list[Annotation]]:
    """Return the syllables of each staff and verse."""
    verses = defaultdict(list)
    for head in notation.written:
        for verse, syllable in enumerate(head.lyrics) if head.lyrics else ():
            if syllable:
                text = Annotation(head.start, head.staff, "text", syllable, head.place)
                verses[head.staff, verse].append(text)
    return verses


def _classified_row(row: list[Annotation], in_dcml: bool, lowest: int) -> list[Annotation]:
    """Return a row's annotations as numerals or chord symbols, or none if they are plain words."""
    kind = row[0].kind
    if kind not in ("symbol", "text"):
        return row
    if kind == "symbol" and in_dcml:
        return [a if _is_symbol(a.text) else a._replace(kind="numeral") for a in row]
    if kind == "symbol":
        return [a._replace(kind="numeral") for a in row] if _are_numerals(row, lowest) else row
    if in_dcml:
        labels = [a._replace(kind="numeral") for a in row if split_label(a.text.rstrip(digits))]
        return labels if 2 * len(labels) > len(row) else []
    # Directions such as "dolce" stand among the labels. Whatever else does is a mistyped label.
    labels = [a for a in row if typed_words(a.text) or not _is_direction(a.text)]
    if _are_numerals(labels, lowest) and 2 * len(labels) > len(row):
        return [a._replace(kind="numeral") for a in labels]
    symbols = [a._replace(kind="symbol", text=_plain(a.text)) for a in row if _is_symbol(a.text)]
    letters = [a.text for a in symbols]
    if all(re.fullmatch("[A-G][#b]?", text) for text in letters):
        under_the_bass = 0 < row[0].staff == lowest
        if under_the_bass or letters == sorted(letters):
            return []  # They are the names of the notes, or rehearsal marks.
    return symbols if len(symbols) >= max(3, _MOST * len(row)) else []


def _is_direction(text: str) -> bool:
    return bool(_WORD.search(text) or _SHORT_DIRECTION.fullmatch(text.strip()))


def _is_key_or_cadence(annotation: Annotation) -> bool:
    words = typed_words(annotation.text)
    return words is not None and not any(map(is_chord, words))


def _plain(text: str) -> str:
    return text.translate(_ACCIDENTALS).strip()


def _is_symbol(text: str) -> bool:
    return bool(_SYMBOL.fullmatch(_plain(text)))


def _are_numerals(row: Sequence[Annotation], lowest: int) -> bool:
    """Return whether most of a row are labels, and not just the numbers of strings or positions."""
    read: list[tuple[str, ...]] = []
    for count, annotation in enumerate(row, 1):
        if label := typed_words(annotation.text):
            read.append(label)
        elif len(read) + len(row) - count < _MOST * len(row):
            return False
    words = {word for label in read for word in label if not FIGURES_ALONE.fullmatch(word)}
    if len(read) < _MOST * len(row) or len(words) < 2 or not any(map(is_chord, words)):
        return False
    if not all(re.fullmatch("[IV]+", word) for word in words):
        return True
    return {"I", "V"} <= words and 0 < row[0].staff == lowest


def _figure_verses(
    verses: dict[tuple[int, int], list[Annotation]], numerals: set[tuple[int, int]], lowest: int
) -> set[tuple[int, int]]:
    """Return the verses under the bass that hold only figures. Fingerings have no 6 or 7."""
    found = {
        key: row
        for key, row in verses.items()
        if key[0] == lowest and key not in numerals and all(_figures(a.text) for a in row)
    }
    typical = any(re.search("[67]", a.text) for row in found.values() for a in row)
    return set(found) if typical else set()


def _figures(text: str) -> list[str]:
    """Return the figures of a syllable such as `6/4`, or none if it has anything else."""
    plain = re.sub(r"[\s/_-]", " ", _plain(text))
    return [] if _FIGURE.sub("", plain).strip() else _FIGURE.findall(plain)


def _with_figures(found: list[Annotation], syllables: list[Annotation]) -> list[Annotation]:
    """Return the annotations with the verses' figures added, each also joined to a bare numeral."""
    stacks: dict[int, Annotation] = {}
    for syllable in syllables:
        above = stacks[syllable.start].text.split() if syllable.start in stacks else []
        text = " ".join([*above, *_figures(syllable.text)])
        stacks[syllable.start] = syllable._replace(kind="figure", text=text)
    completed = []
    for annotation in found:
        bare = annotation.kind == "numeral" and not re.search(r"[\d/]", annotation.text)
        if bare and (stack := stacks.get(annotation.start)):
            annotation = annotation._replace(text=annotation.text + re.sub(r"\D", "", stack.text))
        completed.append(annotation)
    return [*completed, *stacks.values()]


def _without_verses(notation: Notation, verses: set[tuple[int, int]]) -> Notation:
    if not verses:
        return notation
    written = []
    for head in notation.written:
        kept = [text for n, text in enumerate(head.lyrics) if (head.staff, n) not in verses]
        written.append(head._replace(lyrics=tuple(kept) if any(kept) else ()))
    return replace(notation, written=tuple(written))
