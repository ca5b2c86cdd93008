"""Analyses as RomanText, `.fun` and `.pop`, watermarked so that none is taken for a sheet."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from itertools import groupby

from rameau.base.problems import RameauError
from rameau.base.watermark import mark
from rameau.formats.sheets import fun_words
from rameau.formats.sheets.fun import with_sounding_sevenths
from rameau.formats.sheets.pop import pop_entry
from rameau.model.analysis import Analysis
from rameau.model.bars import Bar, Meter
from rameau.model.chord_names import as_chord_names
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.segment import Segment


def romantext(analysis: Analysis) -> str:
    piece = analysis.piece
    if not any(span.label.key for span in analysis.spans):
        hint = "choose an analyzer or a sheet that gives keys"
        raise RameauError(f"{analysis.source} names no key, which RomanText needs", hint=hint)
    changes: dict[int, Label] = {}
    for span in analysis.spans:
        changes |= {span.start: span.label, span.end: Label()}
    header, lines = title_lines(piece), ["", *bar_lines(piece, changes)]
    return "\n".join([*header, f"Analyst: {mark(analysis.source, header + lines)}", *lines, ""])


def title_lines(piece: Piece) -> list[str]:
    tags = {"Composer": piece.composer, "Title": piece.title}
    return [f"{tag}: {' '.join(text.split())}" for tag, text in tags.items() if text]


def bar_lines(piece: Piece, changes: Mapping[int, Label]) -> list[str]:
    """Return the RomanText of labels by tick, in order, with the time signatures."""
    lines, meter, words = [], None, _words_by_bar(piece, changes)
    for name, bars in whole_bars(piece.bars.bars):
        if bars[0].meter[:2] != meter:
            meter = bars[0].meter[:2]
            lines.append(f"Time Signature: {_signature(bars[0].meter)}")
        bar_words = [word for bar in bars for word in words[bar]]
        if bar_words or bars[-1] == piece.bars.bars[-1]:
            lines.append(" ".join([f"m{name}", *bar_words]))
    return lines


def whole_bars(bars: tuple[Bar, ...]) -> list[tuple[str, list[Bar]]]:
    """Return the named bars, split ones joined. A reused number, as in endings, gets a letter."""
    groups: list[list[Bar]] = []
    for bar in bars:
        before = groups[-1][-1] if groups else None
        if before and bar.number == before.number and bar.lead > before.lead:
            groups[-1].append(bar)
        else:
            groups.append([bar])
    uses = Counter(group[0].number for group in groups)
    seen: Counter[int] = Counter()
    named = []
    for group in groups:
        number = group[0].number
        letter = "abcdefgh"[min(seen[number], 7)] if uses[number] > 1 else ""
        seen[number] += 1
        named.append((f"{number}{letter}", group))
    return named


def _signature(meter: Meter) -> str:
    return f"slow {meter}" if meter.numerator == 3 and meter.denominator >= 8 else str(meter)


def _words_by_bar(piece: Piece, changes: Mapping[int, Label]) -> dict[Bar, list[str]]:
    words: dict[Bar, list[str]] = defaultdict(list)
    key = None
    for tick, label in changes.items():
        if tick >= piece.segments[-1].end or not (key or label.key):
            continue
        bar, beat = piece.bars.position(tick)
        if beat != 1:
            words[bar].append(beat_word(beat))
        for reading in *label.alternatives, label:
            if reading.key and reading.key != key:
                key = reading.key
                words[bar].append(f"{key}:")
            words[bar].append(reading.figure or "NC")
    return words


def beat_word(beat: Fraction) -> str:
    return f"b{float(beat):.3f}".rstrip("0").rstrip(".")


def fun(analysis: Analysis) -> str:
    """Return a `.fun` sheet, a line for each bar. Comments hold what the format cannot spell."""
    piece = analysis.piece
    labels = [_with_numeral(analysis, segment) for segment in piece.segments]
    spelled = [fun_words.spell(label) for label in labels]
    plain = with_sounding_sevenths([fun_words.label(*each) for each in spelled], piece)
    lines = []
    key, last = None, None
    rows = zip(piece.segments, labels, spelled, plain, strict=True)
    for _, in_bar in groupby(rows, lambda row: piece.bars.bar_at(row[0].start)):
        words, comments = [], []
        for segment, label, (word_key, word), read in in_bar:
            if word_key != key:
                words.append(f"{word_key}:")
            words.append("-" if label == last else word)
            if label != last and label != read:
                comments.append(f"; segment {segment.number} is {label}")
            key, last = word_key, label
        lines.append(" ".join(words + comments))
    return _marked(analysis, lines)


def _with_numeral(analysis: Analysis, segment: Segment) -> Label:
    label = analysis.label_of(segment)
    if not (label and label.numeral):
        message = f"{analysis.source} gives no numeral at {analysis.piece.position(segment)}"
        raise RameauError(message, hint=".fun needs one everywhere; use --format rntxt or pop")
    return Label(label.key, label.numeral)


def pop(analysis: Analysis) -> str:
    """Return a `.pop` sheet, with a line for each bar."""
    piece = analysis.piece
    labelled = zip(piece.segments, as_chord_names(analysis).labels, strict=True)
    bars = groupby(labelled, lambda pair: piece.bars.bar_at(pair[0].start))
    return _marked(analysis, [" ".join(pop_entry(x) for _, x in pairs) for _, pairs in bars])


def _marked(analysis: Analysis, lines: list[str]) -> str:
    return "\n".join([f"; {mark(analysis.source, lines)}", *lines, ""])
