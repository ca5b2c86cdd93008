"""What a plugin's command needs: shared options, requests, output, and the layers of a piece."""

from rameau.analyzers.comparing import Comparison
from rameau.analyzers.layers import Layers
from rameau.analyzers.sources import Sources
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
from rameau.inputs.naming import file_name
from rameau.inputs.selection import Input, select
from rameau.model.report import options_text
from rameau.plugin.extensions import help_of, summary
from rameau.plugin.faults import problem_of
from rameau.plugin.packages import DISTRIBUTION
from rameau.plugin.registry import plugin_errors, registry
from rameau.store.schema import text_literal
from rameau.workers.dispatch import Workers
from rameau.workers.process import Process

# These need DuckDB, which a command should only import when it runs.
confined_table = lazy("rameau.engine.sandbox:confined_table")
count = lazy("rameau.engine.asking:count")
describe_tables = lazy("rameau.engine.catalogue:describe_tables")
other_files = lazy("rameau.inputs.other_files:other_files")
without_folders = lazy("rameau.engine.relative_paths:without_folders")
