"""The musicology queries. A `.sql` file in this folder is a query of the same name."""

from pathlib import Path

from rameau import Command, Query, hookimpl
from rameau.extensions import Filter
from rameau_queries import (
    cadences,
    check,
    cross_relations,
    disagreements,
    doublings,
    hidden_intervals,
    leading_tones,
    leaps,
    modulations,
    non_chord_tones,
    parallels,
    ranges,
    search,
    sevenths,
    spacing,
    voice_crossings,
    voice_overlaps,
)

_FILTERS: list[Filter] = [
    cadences.cadences,
    check.rules.part_writing,
    cross_relations.cross_relations,
    disagreements.disagreements,
    doublings.doublings,
    hidden_intervals.hidden_intervals,
    leading_tones.leading_tones,
    leaps.leaps,
    modulations.modulations,
    non_chord_tones.non_chord_tones,
    parallels.parallel_fifths,
    parallels.parallel_octaves,
    ranges.out_of_range,
    ranges.voice_ranges,
    sevenths.seventh_resolution,
    spacing.spacing,
    voice_crossings.voice_crossings,
    voice_overlaps.voice_overlaps,
]


@hookimpl
def rameau_queries() -> list[Query]:
    return [
        *(Query(path.stem, path) for path in sorted(Path(__file__).parent.glob("*.sql"))),
        *(Query(function.__name__.replace("_", "-"), function) for function in _FILTERS),
    ]


@hookimpl
def rameau_commands() -> list[Command]:
    """A pattern may open with a minus sign, and so look like an option."""
    return [Command("check", check.check), Command("search", search.search, open_ended=True)]
