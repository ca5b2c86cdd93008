"""What a plugin's command needs: shared options, requests, output, and the layers of a piece."""

from rameau.analyzers.comparing import Comparison
from rameau.analyzers.layers import Layers
from rameau.analyzers.sources import Sources
from rameau.base.files import write_bytes
from rameau.base.lazy import lazy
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
from rameau.engine.counting import Counting
from rameau.engine.questions import Question
from rameau.engine.refinement import FoundPlaces
from rameau.engine.request import Request
from rameau.formats.lilypond.inclusion import included_names
from rameau.inputs.analysts import with_chosen_sheets
from rameau.inputs.loading import LoadedScore
from rameau.inputs.naming import file_name, natural_order
from rameau.inputs.selection import Input, select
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

# These are slow to import, and a command should only do so when it runs.
confined = lazy("rameau.engine.sandbox:confined")
count = lazy("rameau.engine.asking:count")
describe_tables = lazy("rameau.engine.catalogue:describe_tables")
extract_zip = lazy("rameau.inputs.archives:extract_zip")
other_files = lazy("rameau.inputs.other_files:other_files")
without_folders = lazy("rameau.engine.relative_paths:without_folders")
draft_text = lazy("rameau.formats.sheets.drafts:draft_text")
read_draft = lazy("rameau.formats.sheets.romantext:read_draft")
typed_draft = lazy("rameau.formats.sheets.typed_analysis:typed_draft")
typed_label = lazy("rameau.formats.sheets.typed_analysis:typed_label")
