"""Labels as MusicXML's `<harmony>`, in the form that MuseScore takes for Roman numerals."""

from collections.abc import Iterator
from typing import NamedTuple

from rameau import AnalysedPiece, Label
from rameau.marks import AUTOMATIC_MARK, mark
from rameau_plugins.engraving.markup import element, escaped, printable
from rameau_plugins.engraving.numerals import COLOURS, Entry, rows_of

OWN_ID = "rameau-"
"""How the ids of Rameau's labels begin, so that it can replace them and no others."""


class Harmony(NamedTuple):
    start: int
    name: str
    entry: Entry

    def xml(self, offset: float, staff: int | str | None) -> str:
        """`offset` is in divisions, from the place where the element stands."""
        label, colour = self.entry.label, self.entry.mark and COLOURS[self.entry.mark].upper()
        text = label.figure or str(Label(None, None, label.chord, label.non_chord_tones))
        key = f"{label.key}: " if self.entry.new_key else ""
        function = escaped(f"{key}({text})" if self.entry.held else key + text)
        return element(
            "harmony",
            {"id": self.name, "placement": "below", "print-frame": "no", "color": colour},
            element("function", None, function),
            '<kind text="">none</kind>',
            f"<offset>{offset:.10g}</offset>" if offset else "",
            element("staff", None, escaped(str(staff))) if staff else "",
        )


def harmonies(music: AnalysedPiece) -> Iterator[Harmony]:
    for row, (_, entries) in enumerate(rows_of(music), 1):
        for number, entry in enumerate(entries, 1):
            yield Harmony(entry.start, f"{OWN_ID}{row}-{number}", entry)


def marked(text: str, music: AnalysedPiece) -> str:
    """With Rameau's mark after the XML declaration, which must have a line to itself."""
    declaration, *rest = (line for line in text.split("\n") if f"<!-- {AUTOMATIC_MARK}" not in line)
    sources = printable(", ".join(music.analyses)).replace("--", "- - ")
    return "\n".join([declaration, f"<!-- {mark(sources, [declaration, *rest])} -->", *rest])
