"""Music theory for plugins: intervals, chords, voices, and comparing labels."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rameau.analyzers.cadence_readings import CADENCE_TYPES, CadenceReader, main_type
    from rameau.analyzers.cadences import CadenceNamer, PhraseEnd
    from rameau.analyzers.dissonances import SUSPENSION, Dissonance, find_dissonances
    from rameau.analyzers.fermatas import fermatas, fermatas_mark_phrases, moves_like_a_hymn
    from rameau.analyzers.marked_phrases import has_fermata, phrases_between, with_cadences
    from rameau.analyzers.melodies import is_lone_melody
    from rameau.evaluation.metrics import label_reader
    from rameau.evaluation.side_by_side import compare_analyses
    from rameau.model.bars import COMMON_TIME, bar_ticks
    from rameau.model.chord import MEMBERS, stack
    from rameau.model.chord_names import as_chord_names
    from rameau.model.figured_bass import (
        FiguredInterval,
        figured_intervals,
        lowest_of_part,
        placed_figures,
    )
    from rameau.model.harmonies import Harmony, harmonies, member, require_chords
    from rameau.model.key import degree_of, scale_step
    from rameau.model.label_equivalence import Function, five_fields, function_of, plain_numeral
    from rameau.model.layers import own_note
    from rameau.model.melody import line_of, top_line
    from rameau.model.note import with_resumed
    from rameau.model.pitch import A4, A5, A6, M2, M3, M6, M7, P1, P4, P5, d5, d7, m2, m3, m6, m7
    from rameau.model.sheet import CLOSE, OPEN
    from rameau.model.steps import departure, move, neighbours
    from rameau.model.terms import PARTLY_CHECKED, SHEET
    from rameau.model.voices import (
        CHOIR,
        has_chords,
        has_sung_compass,
        in_single_voices,
        is_instrument,
        singers,
        top_down,
        without_accompaniment,
    )
else:
    from rameau.base.lazy import lazy_exports

    __getattr__, __dir__ = lazy_exports(__name__, __file__)
