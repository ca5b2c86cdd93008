"""The public API. Import these names from `rameau`, which loads each at its first use."""

from rameau.api.functions import (
    analyze,
    find_sheet,
    label,
    read,
    read_all,
    read_sheet,
    read_tree,
    tree,
)
from rameau.api.questions import check, export, query, search, sql
from rameau.api.showing import show
from rameau.api.training import agreement, evaluate, train
from rameau.base.lazy import lazy
from rameau.base.options import Option
from rameau.base.problems import (
    LeftOut,
    NotAScoreError,
    Place,
    Problem,
    RameauError,
    RameauWarning,
    UsageError,
    left_out,
    warn,
)
from rameau.base.progress import progress
from rameau.model.analysis import Analysis, Span
from rameau.model.bars import Bar, BarMap, Meter, Position
from rameau.model.chord import Chord, Triad
from rameau.model.display import Engraving
from rameau.model.key import Key, Mode
from rameau.model.label import Label
from rameau.model.layers import Cadence, Line, Lines, Phrase, Phrases, Roles
from rameau.model.marked import MarkedPiece, Remark
from rameau.model.melody import Group, Melody
from rameau.model.motion import Motion
from rameau.model.notation import (
    Annotation,
    Clef,
    KeySignature,
    Notation,
    Staff,
    Value,
    Voice,
    VoiceKind,
    Written,
)
from rameau.model.note import Note
from rameau.model.numeral import Numeral
from rameau.model.piece import Piece
from rameau.model.pitch import Interval, Pitch, PitchClass
from rameau.model.report import AnalysedPiece, Report
from rameau.model.segment import Segment
from rameau.model.sheet import PhraseLesson, Sheet
from rameau.model.table import Chart, Mark, Row, Table, cell_text
from rameau.model.tree import Join, Lesson, Node, Tree
from rameau.plugin.extensions import (
    Analyzer,
    Collection,
    Command,
    Converter,
    Member,
    Query,
    Reader,
    SheetReader,
    Task,
    Writer,
)
from rameau.plugin.hooks import hookimpl
from rameau.plugin.trained import Model
