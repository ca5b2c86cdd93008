"""The text of a figure: labels that fit and stay distinct, numbers, and the notes under it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from textwrap import wrap
from unicodedata import east_asian_width

from rameau import Chart, cell_text
from rameau.commands import counted
from rameau_plugins.engraving.charts.points import K, Key, Point, total
from rameau_plugins.engraving.markup import printable

SIGNIFICANT = 0.05


def name_of(value: Hashable) -> str:
    if value is None:
        return "(none)"
    text = f"{value:.6g}" if isinstance(value, float) else cell_text(value)
    return printable(text) or "(empty)"


def joined(key: Iterable[Hashable]) -> str:
    return " · ".join(map(name_of, key))


def heading(columns: Iterable[str]) -> str:
    return joined(name.replace("_", " ") for name in columns)


def described(columns: Sequence[str], key: Key) -> str:
    """Return a text such as `quality: major, inversion: 0`."""
    pairs = zip(columns, key, strict=True)
    return ", ".join(f"{heading([name])}: {name_of(value)}" for name, value in pairs)


def width_of(text: str) -> float:
    """Return the length of a text's longest line, in average letters."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n"))


def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1.9
    return 1.7 if letter in "MWmw@%" else 1.25 if letter.isupper() else 1


def fitted(text: str, width: float, lines: int = 2) -> str:
    """Return a text on a few lines of some width. If it is too long, its middle is left out."""
    text = printable(text)
    if width_of(text) <= width:
        return text
    letters = max(4, int(width * len(text) / width_of(text)))
    wrapped = wrap(text, letters)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    if lines == 1:
        return f"{text[: letters // 2]}…{text[1 - letters // 2 :]}"
    return "\n".join([*wrapped[: lines - 1], f"…{text[1 - letters :]}"])


def distinct(
    found: Iterable[K], text: Callable[[K], str], width: float, lines: int = 2
) -> dict[K, str]:
    """Return a label for each key. Labels that would be the same are numbered."""
    labels = {key: fitted(text(key), width, lines) for key in found}
    uses, seen = Counter(labels.values()), Counter[str]()
    for key, label in labels.items():
        if uses[label] > 1:
            seen[label] += 1
            labels[key] = f"{label} [{seen[label]}]"
    return labels


def number(value: float) -> str:
    """Return a number to six figures, but with its whole part in full."""
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:,.6g}"


def value_text(point: Point, chart: Chart) -> str:
    """Return a point's value and unit, with a star if it differs from the other groups'."""
    if point.value is None:
        return "no value"
    return number(point.value) + chart.unit + ("*" if is_significant(point) else "")


def is_significant(point: Point) -> bool:
    return point.p is not None and point.p < SIGNIFICANT


def axis_name(chart: Chart) -> str:
    return chart.axis or heading([chart.value or "Count"])


def group_name(chart: Chart, group: Hashable, points: Iterable[Point]) -> str:
    """Return a group's name, with its number of pieces if all its points rest on as many."""
    size, *others = {point.pieces for point in points if point.group == group}
    pieces = f" ({counted(int(size), 'piece')})" if size and not (others or chart.within) else ""
    return name_of(group) + pieces


def omission(chart: Chart, shown: Sequence[Point], points: Sequence[Point], what: str) -> str:
    """Return the sentence that says how much of the table is drawn, unless all of it is."""
    if len(shown) == len(points):
        return ""
    sentence = f"Shows {len(shown):,} of the {len(points):,} {what}"
    if not total(points):
        return f"{sentence}: the first in the table."
    amounts = f"{number(round(total(shown), 2))} of the {number(round(total(points), 2))}"
    which = "the commonest"
    if chart.within:
        drawn, wholes = (len({point.whole for point in each}) for each in (shown, points))
        which += " in each panel" if drawn == wholes else f" in {drawn} of {wholes:,} panels"
    return f"{sentence}: {which}, with {amounts} counted."


def statistics_notes(chart: Chart, shown: Sequence[Point], intervals: str) -> list[str]:
    """Return the sentences that explain the stars, after `intervals` if there are any."""
    notes = []
    if any(point.interval for point in shown):
        notes.append(intervals)
    if chart.interval and not all(point.interval for point in shown):
        notes.append("A value with no interval rests on too few pieces.")
    if any(map(is_significant, shown)):
        notes.append(f"* Differs from the other groups, with p under {SIGNIFICANT}.")
    return notes
