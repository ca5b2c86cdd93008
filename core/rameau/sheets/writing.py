"""Analyses as RomanText and `.fun`. Both carry the mark that keeps them from passing for sheets."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import groupby

from rameau.marks import mark
from rameau.model.analysis import Analysis
from rameau.model.bars import Bar, Meter
from rameau.model.chord import Triad
from rameau.model.key import Key, Mode, degree_of
from rameau.model.label import Label
from rameau.model.numeral import Numeral
from rameau.problems import RameauError
from rameau.sheets.fun import SEVENTH_FIGURES, SIGNS, SIXTHS, TRIAD_FIGURES


def romantext(analysis: Analysis) -> str:
    piece = analysis.piece
    if not any(span.label.key for span in analysis.spans):
        hint = "choose an analyzer or a sheet that gives keys"
        raise RameauError(f"{analysis.source} names no key, which RomanText needs", hint=hint)
    tags = {"Composer": piece.composer, "Title": piece.title}
    header = [f"{tag}: {' '.join(text.split())}" for tag, text in tags.items() if text]
    lines = [""]
    words = _words_by_bar(analysis)
    meter = None
    for name, bars in _whole_bars(piece.bars.bars):
        if bars[0].meter[:2] != meter:
            meter = bars[0].meter[:2]
            lines.append(f"Time Signature: {_signature(bars[0].meter)}")
        said = [word for bar in bars for word in words[bar]]
        if said or bars[-1] == piece.bars.bars[-1]:
            lines.append(" ".join([f"m{name}", *said]))
    return "\n".join([*header, f"Analyst: {mark(analysis.source, header + lines)}", *lines, ""])


def _whole_bars(bars: tuple[Bar, ...]) -> list[tuple[str, list[Bar]]]:
    """Split bars are joined. Where a number is used again, as in endings, it gets a letter."""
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


def _words_by_bar(analysis: Analysis) -> dict[Bar, list[str]]:
    changes: dict[int, Label] = {}
    for span in analysis.spans:
        changes |= {span.start: span.label, span.end: Label()}
    words: dict[Bar, list[str]] = defaultdict(list)
    key = None
    for tick, label in changes.items():
        if tick >= analysis.piece.segments[-1].end or not (key or label.key):
            continue
        bar, beat = analysis.piece.bars.position(tick)
        words[bar] += [_beat(beat)] if beat != 1 else []
        for reading in *label.alternatives, label:
            if reading.key and reading.key != key:
                key = reading.key
                words[bar].append(f"{key}:")
            words[bar].append(reading.figure or "NC")
    return words


def _beat(beat: Fraction) -> str:
    return f"b{float(beat):.3f}".rstrip("0").rstrip(".")


def fun(analysis: Analysis) -> str:
    """One line for each bar. The format has no cadential six-four, added notes or pivots."""
    piece = analysis.piece
    lines = []
    key: Key | None = None
    last = None
    labelled = zip(piece.segments, analysis.labels, strict=True)
    for _, pairs in groupby(labelled, lambda pair: piece.bars.bar_at(pair[0].start)):
        words = []
        for segment, label in pairs:
            if not (label and label.key and label.numeral):
                message = f"{analysis.source} gives no numeral at {piece.position(segment)}"
                raise RameauError(message, hint=".fun needs one everywhere; use --format rntxt")
            if label.key != key:
                key = label.key
                words.append(f"{key}:")
            words.append("-" if label == last else _fun_numeral(label.numeral, label.key.mode))
            last = label
        lines.append(" ".join(words))
    return "\n".join([f"; {mark(analysis.source, lines)}", *lines, ""])


def _fun_numeral(numeral: Numeral, mode: Mode) -> str:
    target = numeral.applied_to
    sixths = {triad: name.capitalize() for name, triad in SIXTHS.items()}
    if numeral.triad in sixths and not target:
        return sixths[numeral.triad]
    own_mode = target.mode if target else mode
    roman = numeral.roman(*degree_of(numeral.root, own_mode))
    leading_major = (roman, own_mode, numeral.triad) == ("VII", "minor", Triad.MAJOR)
    if numeral.triad.is_augmented_sixth or leading_major or (target and target.applied_to):
        message = f".fun cannot spell {numeral.text(mode)}"
        raise RameauError(message, hint="use --format rntxt")
    sign = next((sign for sign, triad in SIGNS.items() if triad == numeral.triad), "")
    figure = (SEVENTH_FIGURES if numeral.seventh else TRIAD_FIGURES)[numeral.inversion]
    applied = f"/{target.roman(*degree_of(target.root, mode))}" if target else ""
    return roman + sign + figure + applied
