"""Queries about how voices move, and `rameau check`."""

from rameau import Command, Query, hookimpl
from rameau_queries import queries_of
from rameau_queries.voice_leading import (
    check,
    cross_relations,
    hidden_intervals,
    leading_tones,
    leaps,
    parallels,
    ranges,
    sevenths,
    spacing,
    voice_crossings,
    voice_overlaps,
)


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(
        __file__,
        check.rules.part_writing,
        parallels.parallel_fifths,
        parallels.parallel_octaves,
        ranges.out_of_range,
        ranges.voice_ranges,
        sevenths.seventh_resolution,
        cross_relations.cross_relations,
        hidden_intervals.hidden_intervals,
        leading_tones.leading_tones,
        leaps.leaps,
        spacing.spacing,
        voice_crossings.voice_crossings,
        voice_overlaps.voice_overlaps,
    )


@hookimpl
def rameau_commands() -> list[Command]:
    return [Command("check", check.check, answer=check.answer)]
