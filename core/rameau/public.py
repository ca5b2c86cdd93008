"""The public API. Import these names from `rameau`."""

from rameau.api import (
    analyze,
    export,
    find_sheet,
    label,
    query,
    read,
    read_all,
    read_sheet,
    read_tree,
    sql,
    tree,
)
from rameau.extensions import (
    Analyzer,
    Collection,
    Command,
    Member,
    Query,
    Reader,
    SheetReader,
    Writer,
)
from rameau.hooks import hookimpl
from rameau.laboratory import agreement, evaluate, train
from rameau.model.analysis import AnalysedPiece, Analysis, Span
from rameau.model.bars import Bar, BarMap, Meter, Position
from rameau.model.chord import Chord, Triad
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.melody import Melody
from rameau.model.motion import Motion
from rameau.model.notation import Clef, KeySignature, Notation, Staff, Value, Voice, Written
from rameau.model.note import Note
from rameau.model.numeral import Numeral
from rameau.model.piece import Piece
from rameau.model.pitch import Interval, Pitch, PitchClass
from rameau.model.segment import Segment
from rameau.model.sheet import Sheet
from rameau.model.tree import Join, Lesson, Node, Tree
from rameau.options import Option
from rameau.problems import LeftOut, Place, Problem, RameauError, RameauWarning, warn
from rameau.table import Context, Table
from rameau.tracking import progress
from rameau.trained import Model

__all__ = [
    "AnalysedPiece",
    "Analysis",
    "Analyzer",
    "Bar",
    "BarMap",
    "Chord",
    "Clef",
    "Collection",
    "Command",
    "Context",
    "Interval",
    "Join",
    "Key",
    "KeySignature",
    "Label",
    "LeftOut",
    "Lesson",
    "Melody",
    "Member",
    "Meter",
    "Model",
    "Motion",
    "Node",
    "Notation",
    "Note",
    "Numeral",
    "Option",
    "Piece",
    "Pitch",
    "PitchClass",
    "Place",
    "Position",
    "Problem",
    "Query",
    "RameauError",
    "RameauWarning",
    "Reader",
    "Segment",
    "Sheet",
    "SheetReader",
    "Span",
    "Staff",
    "Table",
    "Tree",
    "Triad",
    "Value",
    "Voice",
    "Writer",
    "Written",
    "agreement",
    "analyze",
    "evaluate",
    "export",
    "find_sheet",
    "hookimpl",
    "label",
    "progress",
    "query",
    "read",
    "read_all",
    "read_sheet",
    "read_tree",
    "sql",
    "train",
    "tree",
    "warn",
]
