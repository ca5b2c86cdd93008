"""What the reader of a score or a sheet needs: files, limits, and the score builder.

docs/readers.md documents every name.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rameau.base.files import check_size, decode, read_bytes, read_text
    from rameau.base.limits import MAX_BARS, MAX_FILE_BYTES, MAX_NOTES, MAX_VERSES
    from rameau.base.problems import excerpt
    from rameau.base.watermark import AUTOMATIC_MARK, mark
    from rameau.formats.builder.accidentals import Accidentals, AccidentalScope, key_alterations
    from rameau.formats.builder.measures import (
        BarSplitter,
        Measure,
        parse_bar_number,
        parse_endings,
    )
    from rameau.formats.builder.names import clean_text, first_title
    from rameau.formats.builder.quantities import (
        FINE_RESOLUTION,
        MAX_PARTS,
        NotationError,
        check_duration,
        checked_meter,
        common_resolution,
        fine_ticks,
        parse_int,
        quoted,
        ticks_and_value,
        transposition_of,
        value_of,
    )
    from rameau.formats.builder.score_builder import ScoreBuilder
    from rameau.formats.grammar import load_grammar
    from rameau.formats.sheets.by_bar import Change, SheetEntry, align_by_bar, align_by_tick
    from rameau.formats.sheets.dcml_labels import dcml_label, dcml_marks
    from rameau.formats.sheets.figures import parse_numeral
    from rameau.formats.sheets.text import SheetText
    from rameau.formats.xmlfile import XmlDocument
    from rameau.model.notation import make_head
    from rameau.model.sheet import PhraseMark
else:
    from rameau.base.lazy import lazy_exports

    __getattr__, __dir__ = lazy_exports(__name__, __file__)
