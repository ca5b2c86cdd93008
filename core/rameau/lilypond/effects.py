"""Whether a Scheme expression could change any notes, judged from the names in it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rameau.lilypond.music import NOTHING, Music
from rameau.lilypond.source import Token, words
from rameau.lilypond.values import Opaque, Symbol

if TYPE_CHECKING:
    from rameau.lilypond.interpreter import Interpreter

Datum = Any
"""Scheme as it is written: a symbol, string, number or boolean, a tuple of data, or `#{ #}`."""

_PARSER_CALLS = (
    *("add-music", "add-score", "collect-", "eval", "include", "load", "ly:book-", "ly:load"),
    *("ly:parser-", "module-", "note-names-language", "primitive-", "print-book", "toplevel-"),
)
"""The beginnings of names that reach the parser, the list of scores or other files."""

_HARMLESS = words(
    """* + - / < <= = > >= abs acons and append begin cadr car cdr cons else eq? equal? eqv?
    extract-named-music extract-typed-music first for-each format if last length list
    ly:music? ly:music-property make-articulation make-dynamic-script make-music
    make-span-event map markup member memq music-is-of-type? not null? number? or pair?
    reverse string-append string? unless when"""
)
_DECORATIONS = ("articulations", "tweaks", "direction", "text", "parenthesize", "force-accidental")


@dataclass(frozen=True)
class Procedure(Opaque):
    """A procedure that the file defines."""

    body: Datum


def head_of(datum: Datum) -> str:
    """The name that a list begins with, if it does."""
    return datum[0] if isinstance(datum, tuple) and datum and isinstance(datum[0], Symbol) else ""


def _code(reader: "Interpreter", datum: Datum, token: Token) -> list[Datum]:
    """A datum and everything in it that is not quoted."""
    found = [datum]
    for item in found:
        if isinstance(item, tuple) and head_of(item) != "quote":
            found += item
    reader.spend(len(found), token)
    return found


def forget_assigned(reader: "Interpreter", datum: Datum, token: Token) -> None:
    """Mark as unknown every variable that an expression which is not run might set."""
    for item in _code(reader, datum, token):
        match item:
            case ("define" | "set!", Symbol() as name, *_):
                reader.variables[name] = Opaque(token)


def _reaches_parser(name: str) -> bool:
    return name.startswith(_PARSER_CALLS) and name != "ly:parser-lookup"


def may_change_music(reader: "Interpreter", datum: Datum, token: Token) -> bool:
    """Whether it or a procedure that it uses reaches the parser, or alters music in a variable."""
    pending, seen = [_code(reader, datum, token)], set()
    if _only_decorates(datum):
        return False
    while pending:
        for name in pending.pop():
            if not isinstance(name, Symbol) or name in seen:
                continue
            seen.add(name)
            held = reader.variables.get(name)
            if isinstance(held, Procedure):
                pending.append(_code(reader, held.body, token))
            elif _reaches_parser(name) or (isinstance(held, Music) and held is not NOTHING):
                return True
    return False


def _only_decorates(datum: Datum) -> bool:
    """Whether all that it can do to music is to add articulations, tweaks and the like."""
    match datum:
        case ("quote", _):
            return True
        case ("set!", ("ly:music-property", music, ("quote", name)), value):
            return name in _DECORATIONS and _only_decorates(music) and _only_decorates(value)
        case ("let" | "let*", tuple() as bindings, *body):
            values = [pair[-1] for pair in bindings if isinstance(pair, tuple) and pair]
            return all(map(_only_decorates, [*values, *body]))
        case ("lambda", _, *body):
            return all(map(_only_decorates, body))
        case ("for-each" | "map", Symbol() as procedure, *_) if procedure not in _HARMLESS:
            return False
        case tuple():
            return head_of(datum) in _HARMLESS and all(map(_only_decorates, datum[1:]))
    return True
