"""Functions that a file defines. One is read if its result is a `#{ #}` template or an argument."""

from typing import TYPE_CHECKING, Any

from rameau.lilypond.commands import Call, Command
from rameau.lilypond.effects import Datum, forget_assigned, may_change_music
from rameau.lilypond.music import NOTHING, VOID, Group, Music, Unreadable
from rameau.lilypond.source import Token
from rameau.lilypond.values import UNMARKED, Marks, Opaque, Symbol

if TYPE_CHECKING:
    from rameau.lilypond.interpreter import Interpreter

DEFINERS = (
    "def-music-function",
    "define-event-function",
    "define-music-function",
    "define-scheme-function",
    "define-void-function",
)

_KINDS = {
    "ly:music?": "marked",
    "ly:event?": "marked",
    "ly:pitch?": "pitch",
    "ly:duration?": "duration",
    "scheme?": "anything",
}
_OPTIONS = {
    "ly:pitch?": "pitch?",
    "ly:duration?": "duration?",
    "ly:context-mod?": "with?",
    "markup?": "text?",
    "string?": "text?",
    **dict.fromkeys(["number?", "integer?", "index?", "fraction?", "real?"], "number?"),
    **dict.fromkeys(["pair?", "list?", "number-pair?", "boolean?"], "scheme?"),
}
_CALL_COST = 25
"""Steps for each three tokens of a template, every time that it is read."""


def template(reader: "Interpreter", block: Token) -> object:
    """The value of `#{ #}`. Durations inside it do not carry over to the music after it."""
    reader.spend(_CALL_COST * _length(block), block)
    outer = reader.mode, reader.duration
    reader.mode = "notes"
    try:
        with reader.inside(block):
            if _is_lone_pitch(reader):
                return reader.pitch()
            return _contents(reader)
    finally:
        reader.mode, reader.duration = outer


def _contents(reader: "Interpreter") -> object:
    """One expression is itself, even a mark or a text. Several are a sequence."""
    token = reader.token
    first = NOTHING if token.kind == "END" else reader.expression(in_music=True)
    if reader.token.kind == "END":
        return first
    parts = reader.parts(reader.as_music(first, token))
    if reader.token.kind != "END":
        raise reader.expected('"#}"')
    return parts[0] if len(parts) == 1 else Group("sequence", parts) if parts else NOTHING


def _length(block: Token) -> int:
    """A third of the tokens in a block and in those inside it, and at least one."""
    return 1 + len(block.value) // 3 + sum(_length(t) for t in block.value if t.kind == "BLOCK")


def _is_lone_pitch(reader: "Interpreter") -> bool:
    after = reader.ahead(2 if reader.ahead(1).kind == "OCTAVES" else 1)
    return reader.token.text in reader.names and after.kind == "END"


def _kind(predicate: Datum) -> str | None:
    if isinstance(predicate, Symbol):
        return _KINDS.get(predicate, "item" if "music" in predicate else "value")
    optional = isinstance(predicate, tuple) and predicate and isinstance(predicate[0], Symbol)
    return _OPTIONS.get(predicate[0]) if optional else None


def define(reader: "Interpreter", form: tuple[Datum, ...], token: Token) -> object:
    """The command that a `define-music-function` or its like stands for."""
    match form:
        case (definer, tuple() as names, tuple() as predicates, *body) if body:
            kinds = [_kind(predicate) for predicate in predicates]
        case _:
            return Opaque(token)
    # Before version 2.20 the names begin with two more, for the parser and the location.
    names = names[len(names) - len(predicates) :]
    if None in kinds or len(names) != len(kinds) or not all(isinstance(n, Symbol) for n in names):
        return Opaque(token)

    def apply(call: Call, *given: Any) -> object:
        values = [
            reader.evaluate_part(predicate[-1], token) if value is None else value
            for value, predicate in zip(given, predicates, strict=True)
        ]
        with reader.scope(dict(zip(names, values, strict=True))):
            result = _result(reader, body, token)
        return _returned(definer, result, call, given)

    return Command(" ".join(filter(None, kinds)), apply)


def _returned(definer: str, result: object, call: Call, given: tuple[Any, ...]) -> object:
    if definer == "define-event-function":
        return result if isinstance(result, Marks) else UNMARKED
    if not isinstance(result, Opaque):
        return VOID if definer == "define-void-function" else result
    if definer == "define-scheme-function":
        return result
    reason = f"{call.token.text} is written in Scheme, so its effect on the notes is unknown"
    return Group(Unreadable(call.token, reason), [m for m in given if isinstance(m, Music)])


def _result(reader: "Interpreter", body: list[Datum], token: Token) -> object:
    """The value of the last expression, if those before it cannot have changed any music."""
    for statement in body[:-1]:
        if may_change_music(reader, statement, token):
            return Opaque(token)
        forget_assigned(reader, statement, token)
    return reader.evaluate_part(body[-1], token)


def compound(reader: "Interpreter", form: tuple[Datum, ...], token: Token) -> object:
    """`begin`, `let` and `if`. An `if` is known by a constant test, or by branches that agree."""
    match form:
        case ("begin", *body) if body:
            for statement in body[:-1]:
                unknown = isinstance(reader.evaluate_part(statement, token), Opaque)
                if unknown and may_change_music(reader, statement, token):
                    return Opaque(token)
                if unknown:
                    forget_assigned(reader, statement, token)
            return reader.evaluate_part(body[-1], token)
        case ("let" | "let*", tuple() as bindings, *body) if body:
            return _let(reader, bindings, body, token)
        case ("if", test, *branches) if branches and not may_change_music(reader, test, token):
            return _choice(reader, reader.evaluate_part(test, token), branches, token)
    return Opaque(token)


def _let(reader: "Interpreter", bindings: Datum, body: list[Datum], token: Token) -> object:
    local: dict[str, object] = {}
    derived = False
    with reader.scope(local):
        for binding in bindings:
            match binding:
                case (Symbol() as name, value) if not may_change_music(reader, value, token):
                    local[name] = reader.evaluate_part(value, token)
                    derived |= isinstance(local[name], Opaque)
                case _:
                    return Opaque(token)
        # An unknown value may be a part of some music, through which that music can be changed.
        whole = (Symbol("let"), bindings, *body[:-1])
        if derived and may_change_music(reader, whole, token):
            return Opaque(token)
        return _result(reader, body, token)


def _choice(reader: "Interpreter", test: object, branches: list[Datum], token: Token) -> object:
    if isinstance(test, bool):
        chosen = branches[:1] if test else branches[1:2]
        return reader.evaluate_part(chosen[0], token) if chosen else VOID
    with reader.scope({}):
        results = [reader.evaluate_part(branch, token) for branch in branches]
        defined = list(reader.variables.maps[0])
    reader.variables.update(dict.fromkeys(defined, Opaque(token)))
    if all(isinstance(result, Marks) for result in results):
        return UNMARKED
    return VOID if all(map(_is_empty, results)) else Opaque(token)


def _is_empty(result: object) -> bool:
    return isinstance(result, Group) and result.role == "sequence" and not result.parts
