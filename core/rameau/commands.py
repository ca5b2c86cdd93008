"""What a plugin's command needs: shared options, requests, output, and the layers of a piece."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rameau.analyzers.comparing import Comparison
    from rameau.analyzers.layers import Layers
    from rameau.analyzers.sources import Sources
    from rameau.base.files import without_folders, write_bytes
    from rameau.base.options import comma_separated
    from rameau.base.problems import (
        NothingUsableError,
        collecting,
        counted,
        did_you_mean,
        grouped,
        reporting,
        some_of,
    )
    from rameau.base.progress import Cancelled, cancelled_when, check_cancelled, showing_progress
    from rameau.base.wording import in_python
    from rameau.cli import options
    from rameau.cli.messages import say
    from rameau.cli.output import Destination
    from rameau.cli.per_piece import write_pieces
    from rameau.engine.asking import count
    from rameau.engine.catalogue import describe_tables
    from rameau.engine.counting import Counting
    from rameau.engine.questions import Question
    from rameau.engine.refinement import FoundPlaces
    from rameau.engine.request import Request
    from rameau.engine.sandbox import confined
    from rameau.formats.lilypond.inclusion import included_names
    from rameau.formats.sheets.drafts import draft_text
    from rameau.formats.sheets.romantext import read_draft
    from rameau.formats.sheets.typed_analysis import typed_draft, typed_label
    from rameau.inputs.analysts import with_chosen_sheets
    from rameau.inputs.archives import extract_zip
    from rameau.inputs.input import Input
    from rameau.inputs.loading import LoadedScore
    from rameau.inputs.naming import file_name, natural_order
    from rameau.inputs.other_files import other_files
    from rameau.inputs.selection import select
    from rameau.model.classes import CLASS, class_page, for_excel, is_no_work, rule_columns
    from rameau.model.draft import Draft
    from rameau.model.report import options_text
    from rameau.plugin.extensions import help_of, summary
    from rameau.plugin.faults import problem_of
    from rameau.plugin.packages import DISTRIBUTION
    from rameau.plugin.registry import plugin_errors, registry
    from rameau.store.schema import text_literal
    from rameau.workers.dispatch import Workers
    from rameau.workers.process import Process
else:
    from rameau.base.lazy import lazy_exports

    __getattr__, __dir__ = lazy_exports(__name__, __file__)
