"""What can be known of Scheme without running it: constants, definitions and a few constructors.

Any other expression is `Opaque`, which is harmless as the value of a layout property and an error
wherever notes depend on it.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rameau.lilypond import functions
from rameau.lilypond.bounds import MAX_NUMBER
from rameau.lilypond.effects import Datum, Procedure, head_of, may_change_music
from rameau.lilypond.music import NOTHING, VOID, Group, Music, Setting, Together
from rameau.lilypond.source import Token, words
from rameau.lilypond.values import UNMARKED, Marks, Opaque, Ratio, Symbol, Tone, duration_of

if TYPE_CHECKING:
    from rameau.lilypond.interpreter import Interpreter

_ALTERATIONS = {"DOUBLE-FLAT": -2, "FLAT": -1, "NATURAL": 0, "SHARP": 1, "DOUBLE-SHARP": 2}
_LAYOUT_CALLS = words(
    """define-bar-line display make-apply-context make-property-set
    ly:message ly:set-option ly:warning make-grob-property-override
    make-grob-property-revert make-grob-property-set make-property-unset
    make-voice-props-set newline override-auto-beam-setting revert-auto-beam-setting
    score-override-auto-beam-setting set-accidental-style set-default-paper-size
    set-global-staff-size set-octavation set-paper-size"""
)
_MARK_EVENTS = words(
    """AbsoluteDynamicEvent ArpeggioEvent ArticulationEvent BeamEvent BendAfterEvent
    CrescendoEvent DecrescendoEvent FingeringEvent GlissandoEvent LaissezVibrerEvent
    MultiMeasureTextEvent PhrasingSlurEvent SostenutoEvent StringNumberEvent
    StrokeFingerEvent SustainEvent TextScriptEvent TextSpanEvent TrillSpanEvent
    UnaCordaEvent"""
)
_LAYOUT_EVENTS = words(
    """ApplyContext ApplyOutputEvent BreathingEvent LineBreakEvent MarkEvent OttavaEvent
    OttavaMusic OverrideProperty RehearsalMarkEvent RevertProperty TempoChangeEvent"""
)


def is_constant(datum: Datum) -> bool:
    """Whether it is a name, plain data, a pitch or a duration, so that looking at it is free."""
    if isinstance(datum, Token):
        return len(datum.value) <= 3 and datum.value[0].kind == "WORD"
    constructors = ("quote", "ly:make-pitch", "ly:make-duration")
    return not isinstance(datum, tuple) or head_of(datum) in constructors


def evaluate(reader: "Interpreter", datum: Datum, token: Token) -> object:
    if isinstance(datum, Symbol):
        if datum in _ALTERATIONS:
            return Fraction(_ALTERATIONS[datum], 2)
        found = reader.lookup(datum.removeprefix("$"))  # $x named an argument before 2.16.
        return Opaque(token) if found is None else found
    if isinstance(datum, Token):
        return functions.template(reader, datum)
    if not isinstance(datum, tuple):
        return datum
    head = head_of(datum)
    if head in _FORMS:
        return _FORMS[head](reader, datum, token)
    if head in _LAYOUT_CALLS:
        return VOID
    if head == "markup" or (head.startswith("make-") and head.endswith("-markup")):
        return " ".join(item for item in datum if type(item) is str)
    if head in _CONSTRUCTORS:
        given = [reader.evaluate_part(item, token) for item in datum[1:]]
        built = _CONSTRUCTORS[head](given, token)
        return Opaque(token) if built is None else built
    return Opaque(token)


def _quote(reader: "Interpreter", form: tuple[Datum, ...], token: Token) -> object:
    def fill(datum: Datum) -> object:
        if head_of(datum) == "unquote" and len(datum) == 2:
            return evaluate(reader, datum[1], token)
        return tuple(map(fill, datum)) if isinstance(datum, tuple) else datum

    if len(form) != 2:
        return Opaque(token)
    return form[1] if form[0] == "quote" else fill(form[1])


def _define(reader: "Interpreter", form: tuple[Datum, ...], token: Token) -> object:
    match form:
        case (_, Symbol() as name, ("lambda", *_) as body):
            reader.variables[name] = Procedure(token, body)
        case (_, Symbol() as name, expression):
            found = evaluate(reader, expression, token)
            if isinstance(found, Opaque) and may_change_music(reader, expression, token):
                return found
            assign(reader, name, found, token)
        case (head, (Symbol() as name, *_), *body) if head != "set!":
            reader.variables[name] = Procedure(token, tuple(body))
        case _:
            return Opaque(token) if may_change_music(reader, form, token) else VOID
    return VOID


def assign(reader: "Interpreter", name: str, value: object, token: Token) -> None:
    """Set a variable, unless it is one by which LilyPond would read everything differently."""
    if name.startswith("pitchnames") or name in ("toplevel-music-functions", "chordmodifiers"):
        raise token.error(
            f"setting {name} changes how notes are read, in a way that Rameau does not follow",
            "remove it; \\language chooses note names",
        )
    reader.variables[name] = value


def _define_markup(reader: "Interpreter", form: tuple[Datum, ...], token: Token) -> object:
    match form:
        case (_, (Symbol() as name, *_), tuple() as predicates, *_):
            reader.markup_commands[name] = len(predicates)
    return VOID


_FORMS: dict[str, Callable[["Interpreter", tuple[Datum, ...], Token], object]] = {
    **dict.fromkeys(["quote", "quasiquote"], _quote),
    **dict.fromkeys(["define", "define*", "define-public", "define-macro", "set!"], _define),
    **dict.fromkeys(
        ["define-markup-command", "define-markup-list-command", "def-markup-command"],
        _define_markup,
    ),
    **dict.fromkeys(functions.DEFINERS, functions.define),
    **dict.fromkeys(["begin", "let", "let*", "if"], functions.compound),
}


def _moment(given: list[Any], token: Token) -> Fraction | None:
    """A time in whole notes."""
    match given[:2]:
        case [Fraction() as wholes]:
            return wholes
        case [Fraction() as above, Fraction() as below] if below:
            return above / below
    return None


def _pitch(given: list[Any], token: Token) -> Tone | None:
    match [*given, Fraction(0)][:3]:
        case [Fraction() as octave, Fraction() as step, Fraction() as tones] if tones * 2 % 1 == 0:
            return Tone(int(7 * octave + step), int(2 * tones)) if abs(tones) <= 1 else None
    return None


def _duration(given: list[Any], token: Token) -> object:
    if not given or not all(isinstance(number, Fraction) for number in given):
        return None
    log, dots, above, below, *_ = given + [0, 1, 1][len(given) - 1 :]
    if abs(log) > 10 or not 0 <= dots <= 10 or not 0 <= above <= MAX_NUMBER or below <= 0:
        return None
    return duration_of(int(log), int(dots), Fraction(above) / below)


def _articulation(given: list[Any], token: Token) -> Marks:
    fermata = any(isinstance(name, str) and name.endswith("fermata") for name in given)
    return Marks(fermata=True) if fermata else UNMARKED


def _music(given: list[Any], token: Token) -> object:
    """`make-music`, for the kinds that hold no notes and for rows of music that is known."""
    match given:
        case [str() as kind, *_] if kind in _MARK_EVENTS:
            return _articulation(given, token)
        case [str() as kind, *_] if kind in _LAYOUT_EVENTS:
            return NOTHING
        case ["SlurEvent", *_, Fraction() as direction]:
            return Marks(slur_starts=int(direction < 0), slur_stops=int(direction > 0))
        case ["SlurEvent", *_]:
            return UNMARKED
        case ["SequentialMusic" | "Music", "void", True]:
            return VOID
        case ["SequentialMusic" | "Music"]:
            return NOTHING
        case ["SequentialMusic" | "SimultaneousMusic" as kind, "elements", tuple() as parts]:
            if all(isinstance(part, Music) for part in parts):
                return Group("sequence" if kind == "SequentialMusic" else Together(), parts)
    return None


def _time_signature(given: list[Any], token: Token) -> Setting | None:
    match given[:2]:
        case [Fraction() as above, Fraction() as below] if above >= 1 <= below:
            return Setting.of_meter(Ratio(int(above), int(below)), token)
    return None


_CONSTRUCTORS: dict[str, Callable[[list[Any], Token], object]] = {
    "list": lambda given, token: tuple(given),
    "cons": lambda given, token: (given[0], ".", given[1]) if len(given) == 2 else None,
    "ly:export": lambda given, token: given[0] if given else None,
    "ly:music-deep-copy": lambda given, token: given[0] if given else None,
    "context-spec-music": lambda given, token: (
        NOTHING if given[:1] in ([NOTHING], [VOID]) else None
    ),
    "ly:make-moment": _moment,
    "ly:make-pitch": _pitch,
    "ly:make-duration": _duration,
    "make-articulation": _articulation,
    "make-dynamic-script": lambda given, token: UNMARKED,
    "make-music": _music,
    "make-span-event": _music,
    "make-sequential-music": lambda given, t: _music(["SequentialMusic", "elements", *given], t),
    "make-simultaneous-music": lambda given, t: _music(
        ["SimultaneousMusic", "elements", *given], t
    ),
    "set-time-signature": _time_signature,
}
