"""Clefs, key signatures and metres. MEI gives each of them as attributes or as an element."""

import re
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rameau import Clef, Meter, PitchClass, reading
from rameau.reading import NotationError, parse_int, quoted

_ALTERATIONS = {"n": 0, "s": 1, "ns": 1, "ss": 2, "x": 2, "xs": 3, "sx": 3, "ts": 3}
_ALTERATIONS |= {"f": -1, "nf": -1, "ff": -2, "tf": -3}
_MICROTONE = re.compile(r"(s|f|n|x|ff)[ud]|[13]q[fs]|b[ms]?[sf]|k[ms]?[sf]|koron|sori")
_SYMBOLS = {"common": Meter(4, 4, "common"), "cut": Meter(2, 2, "cut")}
_CLEFS = {"G": "G", "GG": "G", "F": "F", "C": "C", "perc": "percussion", "TAB": "TAB"}


class Signature(NamedTuple):
    sharps: int
    """0 for a signature that is not one of the usual rows of sharps or flats."""
    alterations: dict[str, int]


def setting(element: Element, attribute: str, child: str, child_attribute: str) -> str | None:
    """Return a value that is given as an attribute, or as an attribute of a child."""
    sign = element.find(child)
    return element.get(attribute) or (None if sign is None else sign.get(child_attribute))


def _settings(element: Element, prefix: str, child: str, *names: str) -> list[str | None]:
    return [setting(element, f"{prefix}.{name}", child, name) for name in names]


def alteration_of(accidental: str) -> int:
    """Return the semitones by which an accidental alters a note."""
    if accidental in _ALTERATIONS:
        return _ALTERATIONS[accidental]
    if _MICROTONE.fullmatch(accidental):
        raise NotationError("microtones are not read", "respell the note with sharps and flats")
    raise NotationError(f"{quoted(accidental)} is not an accidental", "write s, f, n, x or ff")


def meters_of(definition: Element, before: Meter) -> list[Meter]:
    """Return the metre that a definition sets, several that alternate, or none."""
    group = definition.find("meterSigGrp")
    if group is None:
        beats, lower, symbol = _settings(definition, "meter", "meterSig", "count", "unit", "sym")
        meter = _meter(beats, lower, symbol, before)
        return [meter] if meter else []
    signs = group.iter("meterSig")
    found = (_meter(sign.get("count"), sign.get("unit"), sign.get("sym"), before) for sign in signs)
    meters = [meter for meter in found if meter]
    if group.get("func") == "mixed" and meters:
        unit = lcm(*(meter.denominator for meter in meters))
        count = sum(meter.numerator * unit // meter.denominator for meter in meters)
        return [reading.checked_meter(count, unit)]
    return meters if group.get("func") == "alternating" else meters[:1]


def _meter(count: str | None, unit: str | None, symbol: str | None, before: Meter) -> Meter | None:
    if not count or (not unit and symbol in _SYMBOLS):
        return _SYMBOLS.get(symbol or "")
    terms = (term.split("*") for term in count[:100].split("+"))
    beats = sum((prod(map(_beats, factors)) for factors in terms), Fraction(0))
    lower = parse_int(unit, "meter.unit", 0, 9999) if unit else before.denominator
    symbol = symbol if symbol in _SYMBOLS else None
    return reading.checked_meter(beats.numerator, lower * beats.denominator, symbol)


def _beats(text: str) -> Fraction:
    whole = text.strip().removesuffix(".5")
    half = Fraction(0 if whole == text.strip() else 1, 2)
    return parse_int(whole, "meter.count", 0, 9999) + half


def signature_of(definition: Element) -> Signature | None:
    """Return the key signature that a definition sets, if any."""
    signs = [
        (e.get("pname", ""), e.get("accid", "")) for e in definition.findall("keySig/keyAccid")
    ]
    mixed = setting(definition, "key.sig.mixed", "keySig", "sig.mixed") or ""
    signs += re.findall(r"([a-g])[0-9](\S+)", mixed)
    if signs and all(letter and sign for letter, sign in signs):
        alterations = dict.fromkeys("CDEFGAB", 0)
        alterations |= {letter.upper(): alteration_of(sign) for letter, sign in signs}
        sharps = sum(alterations.values())
        usual = abs(sharps) <= 7 and alterations == reading.key_alterations(sharps)
        return Signature(sharps if usual else 0, alterations)
    text = definition.get("keysig") or setting(definition, "key.sig", "keySig", "sig")
    if text is None and not signs:
        return None
    match = re.fullmatch(r"0[sf]?|(1[0-2]|[1-9])([sf])", (text or "mixed").strip())
    if not match:
        message = f"the key signature {quoted(text or 'mixed')} is not read"
        raise NotationError(message, 'give it as "2s" or "3f", or as <keyAccid> with pname')
    sharps = int(match[1] or 0) * (-1 if match[2] == "f" else 1)
    return Signature(sharps, reading.key_alterations(sharps))


def tonic_of(definition: Element) -> PitchClass | None:
    """Return the tonic that a definition names, if any."""
    letter, accidental = _settings(definition, "key", "keySig", "pname", "accid")
    if letter not in tuple("abcdefg"):
        return None
    sign = {"s": "#", "f": "b"}.get(accidental or "", "")
    return PitchClass.parse(f"{letter}{sign}")


def clef_of(definition: Element) -> tuple[str, int, int] | None:
    """Return the sign, line and octave shift of the clef that a definition sets, if any."""
    shape, line = _settings(definition, "clef", "clef", "shape", "line")
    shift, side = _settings(definition, "clef", "clef", "dis", "dis.place")
    if shape not in _CLEFS:
        return None
    octaves = octaves_of(shift) * (1 if side == "above" else -1)
    return _CLEFS[shape], parse_int(line or "3", "clef.line", 0, 9), octaves - (shape == "GG")


def clef_names(definition: Element) -> list[str]:
    """Return the name of each staff's clef in a `<scoreDef>`, or none if one is unreadable."""
    try:
        clefs = [clef_of(staff) for staff in definition.iter("staffDef")]
    except NotationError:
        return []
    return [Clef(0, 0, *clef).name for clef in clefs if clef] if all(clefs) else []


def octaves_of(displacement: str | None) -> int:
    """Return the octaves in the `dis` of a clef or an octave line."""
    return {"8": 1, "15": 2, "22": 3}.get(displacement or "", 0)
