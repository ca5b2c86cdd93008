"""An analysis as a DCML `harmonies.tsv`, with a column that says what a person has checked."""

import csv
import io
import re
from collections.abc import Iterator
from fractions import Fraction

from rameau import Key, Label, Mode, Numeral, RameauError, Triad
from rameau.commands import Draft
from rameau.reading import AUTOMATIC_MARK
from rameau.theory import CLOSE, M7, OPEN, degree_of, m7, stack

_COLUMNS = (
    *("mc", "mn", "quarterbeats", "quarterbeats_all_endings", "duration_qb", "mc_onset"),
    *("mn_onset", "timesig", "volta", "label", "globalkey", "localkey", "chord", "numeral"),
    *("form", "figbass", "changes", "relativeroot", "cadence", "phraseend"),
    *("globalkey_is_minor", "localkey_is_minor", "checked", "source"),
)
_CADENCES = {
    "perfect authentic": "PAC",
    "imperfect authentic": "IAC",
    "half": "HC",
    "Phrygian": "HC.PHR",
    "deceptive": "DC",
    "evaded": "EC",
    "plagal": "PC",
}
_SIXTHS = {Triad.ITALIAN: "It", Triad.GERMAN: "Ger", Triad.SWISS: "Ger", Triad.FRENCH: "Fr"}
_FIGURES = ("", "6", "64"), ("7", "65", "43", "2")


def dcml_table(draft: Draft, analyzer: str | None = None) -> str:
    """Return a row for each label and cadence. If it is all an `analyzer`'s, the rows say so."""
    if not (main := draft.analysis.key):
        raise RameauError("the analysis names no key, which DCML needs", hint="give it one")
    source = f"{AUTOMATIC_MARK} ({analyzer})" if analyzer else draft.analysis.source
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(row | {"source": source} for row in _rows(draft, main))
    return text.getvalue()


def _rows(draft: Draft, main: Key) -> Iterator[dict[str, object]]:
    bars, cadences = draft.piece.bars, draft.cadences or {}
    counts = {bar: count for count, bar in enumerate(bars, 1)}
    ticks = sorted({*draft.labels, *cadences, *(mark.tick for mark in draft.phrase_marks)})
    key, whole = None, 4 * bars.resolution
    for tick, end in zip(ticks, [*ticks[1:], bars.bars[-1].end], strict=True):
        bar, entry, cadence = bars.bar_at(tick), draft.labels.get(tick), cadences.get(tick)
        opening = "" if key else f"{main}."
        before, key = key or main, (entry and entry.label and entry.label.key) or key or main
        local = _degree(Numeral(key.tonic - main.tonic, Triad(key.mode)), main.mode)
        parts = _chord(entry.label) if entry else {"chord": ""}
        closing = _CADENCES.get(cadence.type, "OC") if cadence else ""
        phrase = "".join(x for x in (CLOSE, OPEN) if (tick, x) in draft.phrase_marks)
        prefix = opening + (f"{local}." if key != before else "")
        yield parts | {
            "mc": counts[bar],
            "mn": bar.number,
            "quarterbeats": Fraction(tick, bars.resolution),
            "quarterbeats_all_endings": Fraction(tick, bars.resolution),
            "duration_qb": round((end - tick) / bars.resolution, 6),
            "mc_onset": Fraction(tick - bar.start, whole),
            "mn_onset": Fraction(tick - bar.start + bar.lead, whole),
            "timesig": bar.meter,
            "volta": min(bar.endings, default=""),
            "label": f"{prefix}{parts['chord']}{'|' if closing else ''}{closing}{phrase}",
            "globalkey": main,
            "localkey": local,
            "cadence": closing,
            "phraseend": phrase,
            "globalkey_is_minor": int(main.mode == "minor"),
            "localkey_is_minor": int(key.mode == "minor"),
            "checked": int(all(each.checked for each in (entry, cadence) if each)),
        }


def _chord(label: Label | None) -> dict[str, object]:
    """Return a label's cells: the whole chord, and its parts."""
    if not (label and label.key and (numeral := label.numeral)):
        return {"chord": "@none", "numeral": "@none"}
    targets = list(_targets(numeral, label.key.mode))
    mode = numeral.applied_to.mode if numeral.applied_to else label.key.mode
    figures = _FIGURES[len(stack(numeral.triad, numeral.seventh)) == 4][numeral.inversion]
    name, form, changes = _degree(numeral, mode), _form(numeral), _changes(numeral.figures or "")
    if numeral.cadential:
        name, form, figures, changes = "V", "", "", "64"
    elif numeral.triad in _SIXTHS:
        usual = numeral.inversion == Numeral.augmented_sixth(numeral.triad).inversion
        name, form, figures = _SIXTHS[numeral.triad], "", "" if usual else figures
    chord = "/".join([name + form + figures + (changes and f"({changes})"), *targets])
    parts = {"numeral": name, "form": form, "figbass": figures, "changes": changes}
    return {"chord": chord, **parts, "relativeroot": "/".join(targets)}


def _targets(numeral: Numeral, mode: Mode) -> Iterator[str]:
    """Yield the degrees that a chord is applied to, the nearest first."""
    while target := numeral.applied_to:
        yield _degree(target, target.applied_to.mode if target.applied_to else mode)
        numeral = target


def _degree(numeral: Numeral, mode: Mode) -> str:
    """Return a Roman number with its accidental, counted in the major or natural minor scale."""
    degree, alteration = degree_of(numeral.root, mode)
    return numeral.roman(degree, alteration + (mode == "minor" and degree == 7))


def _form(numeral: Numeral) -> str:
    if numeral.triad in (Triad.DIMINISHED, Triad.HALF_DIMINISHED):
        return "%" if numeral.seventh == m7 else "o"
    return ("+" if numeral.triad is Triad.AUGMENTED else "") + (
        "M" if numeral.seventh == M7 else ""
    )


def _changes(figures: str) -> str:
    """Return `4` for `[no3][add4]` or `54`, `+9` for `[add9]` or `9`, and `-5` for `[no5]`."""
    plain = figures.partition("[")[0]
    if plain in ("4", "54"):
        figures += "[no3][add4]"
    omitted = [int(tone) for tone in re.findall(r"\[no[#b]*(\d+)", figures)]
    added = re.findall(r"([#b]*)(9|11|13)", plain) + re.findall(r"\[add([#b]*)(\d+)", figures)
    changes = [f"{sign}{tone}" for sign, tone in re.findall(r"\[([#b]+)(\d+)", figures)]
    for sign, tone in ((sign, int(tone)) for sign, tone in added):
        below, above = tone - 1 in omitted, tone + 1 in omitted
        if tone in (2, 4, 6) and (below or above):
            omitted.remove(tone - 1 if below else tone + 1)
            direction = ("v" if sign == "#" else "") if below else ("" if sign == "#" else "^")
            changes.append(f"{direction}{sign}{tone}")
        else:
            changes.append(f"+{sign}{tone}")
    return "".join([*changes, *(f"-{tone}" for tone in omitted)])
