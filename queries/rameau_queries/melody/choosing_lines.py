"""The option `--lines` of the queries about melody."""

from typing import Annotated, Literal

from rameau import Line, Lines
from rameau.theory import line_of
from rameau_queries.voice_leading.octaves import octaves_in_lines

LinesOption = Annotated[Literal["top", "bass", "all"], "Read the melody, the bass or every line"]


def chosen_lines(lines: Lines, which: str) -> list[Line]:
    """Return the lines to read, as notes of `lines.in_parts`. A line in octaves is given once."""
    if which != "all":
        return [Line(map(lines.in_line, lines.top if which == "top" else lines.bass))]
    doubling = octaves_in_lines(lines.in_parts)
    return [
        Line(line_of([note for note in notes if note not in doubling]))
        for notes in lines.in_parts.notes_by_voice.values()
    ]
