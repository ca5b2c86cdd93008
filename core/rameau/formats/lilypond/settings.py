"""Commands that set the metre, key, clef, bar lines and properties of a staff or score."""

import re
from fractions import Fraction

from rameau.formats.lilypond import events
from rameau.formats.lilypond.arguments import arguments, positive_ratio, value
from rameau.formats.lilypond.commands import Call, command
from rameau.formats.lilypond.melodies import LYRIC_PROPERTIES, MELISMA_PROPERTIES
from rameau.formats.lilypond.tree import KEYS, NOTHING, VOID, Music, Setting
from rameau.formats.lilypond.values import Duration, LyPitch, Ratio, as_names
from rameau.formats.lilypond.vocabulary import MODES

_CLEF = re.compile(r"(.*?)(?:([_^])[(\[]?([0-9]{1,2})[)\]]?)?", re.DOTALL)
_CLEFS = {
    name: (sign, line)
    for names, sign, line in [
        ("treble violin G G2 GG tenorG", "G", 2),
        ("french", "G", 1),
        ("bass F", "F", 4),
        ("varbaritone", "F", 3),
        ("subbass", "F", 5),
        ("soprano", "C", 1),
        ("mezzosoprano", "C", 2),
        ("alto C varC altovarC", "C", 3),
        ("tenor tenorvarC", "C", 4),
        ("baritone baritonevarC", "C", 5),
        ("tab moderntab", "TAB", 5),
        ("percussion varpercussion", "percussion", 3),
    ]
    for name in names.split()
}
_EARLY_CLEF = re.compile(r"[a-z]+-([cfg])([1-5]?)")


@command("time")
def _time(call: Call) -> Music:
    """Read `\\time`. The fraction may follow a grouping of beats: `\\time 2,2,3 7/8`."""
    first = value(call.reader)
    ratio = None if isinstance(first, Fraction) else positive_ratio(first)
    return Setting.of_meter(ratio or arguments(call.reader, "ratio")[0], call.token)


@command("compoundMeter", "value")
def _compound_meter(call: Call, terms: object) -> Music:
    """Read `\\compoundMeter`, summing its terms: `#'((3 8) (2 4))` is 7/8."""
    nested = isinstance(terms, tuple) and terms and isinstance(terms[0], tuple)
    total, unit = Fraction(0), 1
    for term in terms if nested and isinstance(terms, tuple) else [terms]:
        numbers = [positive_ratio(n) for n in term] if isinstance(term, tuple) else []
        if len(numbers) < 2 or not all(numbers):
            raise call.token.error("this metre cannot be read", "write it as #'((3 8) (2 4))")
        *counts, below = (number.numerator for number in numbers if number)
        total, unit = total + Fraction(sum(counts), below), max(unit, below)
    return Setting.of_meter(Ratio(max(1, int(total * unit)), unit), call.token)


@command("numericTimeSignature defaultTimeSignature")
def _time_style(call: Call) -> Music:
    return Setting("numeric", "numeric" in call.token.text, call.token)


@command("partial", "duration")
def _partial(call: Call, length: Duration) -> Music:
    return Setting("partial", length.length, call.token, length.denominator)


@command("cadenzaOn cadenzaOff")
def _cadenza(call: Call) -> Music:
    return Setting("timing", call.token.text.endswith("Off"), call.token)


@command("bar", "value")
def _bar(call: Call, style: object) -> Music:
    return Setting("line", style if isinstance(style, str) else "|", call.token)


@command("section fine")
def _section(call: Call) -> Music:
    return Setting("line", "||" if call.token.text == "\\section" else "|.", call.token)


@command("key", "pitch?")
def _key(call: Call, tonic: LyPitch | None) -> Music:
    """Read `\\key`. A scale given in Scheme sets no signature."""
    mode = value(call.reader) if tonic else None
    if not isinstance(mode, str) or mode not in MODES:
        return NOTHING
    return Setting("key", (tonic, str(mode)), call.token, flags=KEYS)


@command("clef")
def _clef(call: Call) -> Music:
    reader = call.reader
    name = value(reader)
    if isinstance(name, str) and reader.token.text in ("_", "^") and reader.ahead(1).text.isdigit():
        name += reader.take().text + reader.take().text
    parts = _CLEF.fullmatch(name[:40]) if isinstance(name, str) else None
    if not parts:
        return NOTHING
    octaves = (int(parts[3] or 1) - 1) // 7 * (-1 if parts[2] == "_" else 1)
    octaves -= parts[1] in ("GG", "tenorG")
    if early := _EARLY_CLEF.fullmatch(parts[1]):
        sign = early[1].upper()
        return Setting("clef", (sign, int(early[2] or _CLEFS[sign][1]), octaves), call.token)
    known = _CLEFS.get(parts[1])
    return Setting("clef", (*known, octaves), call.token) if known else NOTHING


@command("transposition", "pitch")
def _transposition(call: Call, sounding_c: LyPitch) -> Music:
    return Setting("transposition", sounding_c, call.token)


@command("addInstrumentDefinition", "string value")
def _define_instrument(call: Call, name: str, properties: object) -> Music:
    for entry in properties if isinstance(properties, tuple) else ():
        match entry:
            case ("instrumentTransposition", ".", LyPitch() as sounding_c):
                call.reader.instruments[name] = sounding_c
    return VOID


@command("instrumentSwitch", "string")
def _switch_instrument(call: Call, name: str) -> Music:
    sounding_c = call.reader.instruments.get(name)
    return Setting("transposition", sounding_c, call.token) if sounding_c else NOTHING


@command("change", "string")
def _change(call: Call, context: str) -> Music:
    call.reader.require("=")
    name = str(*arguments(call.reader, "names")[0][:1])
    return Setting("staff", name, call.token) if context.endswith("Staff") else NOTHING


@command("tempo")
def _tempo(call: Call) -> Music:
    reader = call.reader
    if reader.token.kind != "NUMBER" and not isinstance(reader.peek(), Duration):
        value(reader)
    dots = next(count for count in range(12) if count == 11 or reader.ahead(count + 1).text != ".")
    if reader.ahead(dots + 1).text in ("=", "*") and events.duration(reader):
        reader.require("=")
        value(reader)
        if reader.token.text in ("-", "~") and reader.ahead(1).kind == "NUMBER":
            reader.take()
            reader.take()
    return NOTHING


def _assigned(call: Call) -> tuple[tuple[str, ...], object]:
    """Read the `path = value` of a `\\set` or an `\\override`."""
    reader = call.reader
    path: tuple[str, ...] = ()
    while not reader.accept("="):
        if reader.token.kind not in ("WORD", "STRING", "SCHEME", "COMMAND") or len(path) > 20:
            raise reader.expected('"="')
        path += as_names(value(reader)) or ("",)
        reader.accept(".")
    return path, value(reader)


@command("override")
def _override(call: Call) -> Music:
    path, style = _assigned(call)
    if path[-2:] == ("TimeSignature", "style"):
        return Setting("numeric", style in ((), "numbered", "single-digit"), call.token)
    return NOTHING


@command("revert unset", "value")
def _revert(call: Call, path: object) -> Music:
    """Read `\\revert` or `\\unset`. Before 2.18 the property follows as Scheme: `Stem #'length`."""
    reader = call.reader
    while reader.token.kind == "SCHEME" and as_names(reader.peek()):
        reader.take()
    return _lyric_property(call, as_names(path) or (), None)


@command("melisma melismaEnd")
def _melisma(call: Call) -> Music:
    return _lyric_property(call, ("melismaBusy",), not call.token.text.endswith("End"))


@command("autoBeamOn autoBeamOff")
def _auto_beam(call: Call) -> Music:
    return _lyric_property(call, ("autoBeaming",), call.token.text.endswith("On"))


@command("bassFigureExtendersOn bassFigureExtendersOff")
def _extenders(call: Call) -> Music:
    return Setting("extenders", call.token.text.endswith("On"), call.token)


def _lyric_property(call: Call, path: tuple[str, ...], assigned: object) -> Music:
    """Set a property, if it is one that affects which note a syllable falls on."""
    if not path or path[-1] not in (*MELISMA_PROPERTIES, *LYRIC_PROPERTIES):
        return NOTHING
    context = path[0] if len(path) > 1 else ""
    return Setting("lyric", (context, path[-1], assigned), call.token)


@command("set")
def _set(call: Call) -> object:
    return _set_property(call, *_assigned(call))


@command("propertySet", "names value")
def _set_property(call: Call, path: tuple[str, ...], assigned: object) -> Music:
    """Set a property, if it is one that affects bars, names, figures or sounding pitch."""
    token = call.token
    match path[-1:], assigned:
        case ("measureLength" | "measurePosition" as name,), Fraction() as wholes:
            kind = "length" if name == "measureLength" else "position"
            return Setting(kind, 4 * wholes, token, wholes.denominator)
        case ("currentBarNumber",), Fraction() as number:
            return Setting("number", int(number), token)
        case ("useBassFigureExtenders",), bool():
            return Setting("extenders", assigned, token)
        case ("timing",), bool():
            return Setting("timing", assigned, token)
        case ("timeSignatureFraction",), _ if path[0] in ("Score", "Timing"):
            ratio = positive_ratio(assigned)
            return Setting.of_meter(ratio, token) if ratio else NOTHING
        case ("repeatCommands",), tuple():
            return Setting("signs", assigned[:10], token)
        case ("whichBar",), str():
            return Setting("line", assigned, token)
        case ("instrumentName" | "instrument",), str():
            return Setting("instrument", (path[0], assigned), token)
        case ("instrumentTransposition",), LyPitch():
            return Setting("transposition", assigned, token)
    return _lyric_property(call, path, assigned)
