"""LilyPond's commands that take no arguments, with the names that earlier versions gave them."""

from itertools import product

from rameau.lilypond.music import NOTHING, VOID
from rameau.lilypond.values import UNMARKED, Block, Marks, Symbol, duration_of


def _each(stems: str, endings: str) -> list[str]:
    return [stem + ending for stem, ending in product(stems.split(), endings.split())]


_AFTER_A_NOTE = [r"!", r"<", r">", r"(", r")", r"-", r"^", r"accent", r"arpeggio", r"breakDynamicSpan", r"coda", r"cr", r"cresc", r"decr", r"decresc", r"dim", r"downbow", r"downmordent", r"downprall", r"endcr", r"endcresc", r"enddecr", r"enddecresc", r"enddim", r"episemFinis", r"episemInitium", r"espressivo", r"f", r"ff", r"fff", r"ffff", r"fffff", r"flageolet", r"fp", r"fz", r"glide", r"glissando", r"halfopen", r"harmonic", r"haydnturn", r"laissezVibrer", r"lheel", r"lineprall", r"ltoe", r"marcato", r"mf", r"mordent", r"mp", r"n", r"noBeam", r"open", r"p", r"portato", r"pp", r"ppp", r"pppp", r"ppppp", r"prall", r"pralldown", r"prallmordent", r"prallprall", r"prallup", r"repeatTie", r"reverseturn", r"rfz", r"rheel", r"rtoe", r"segno", r"sf", r"sff", r"sfp", r"sfz", r"signumcongruentiae", r"slashturn", r"snappizzicato", r"sp", r"spp", r"staccatissimo", r"staccato", r"stopped", r"tenuto", r"thumb", r"treCorde", r"trill", r"turn", r"unaCorda", r"upbow", r"upmordent", r"upprall", r"varcoda", r"vowelTransition", r"accentus", r"circulus", r"ictus", r"semicirculus"]
_AFTER_A_NOTE += _each("start stop", "GraceSlur Group TextSpan TrillSpan")
_AFTER_A_NOTE += _each("sustain sostenuto", "On Off Down Up")
_AFTER_A_NOTE += _each("dash", "Bang Bar Dash Dot Hat Larger Plus Underscore")

_FERMATAS = _each("short long veryshort verylong henzeshort henzelong", "fermata")

_LOOKS = [r"[", r"]", r"~", r"aikenHeads", r"aikenThinHeads", r"allowBreak", r"arabicStringNumbers", r"break", r"breathe", r"caesura", r"compressEmptyMeasures", r"compressFullBarRests", r"crescHairpin", r"crescTextCresc", r"defaultNoteHeads", r"emptyText", r"endSkipNCs", r"endincipit", r"expandEmptyMeasures", r"expandFullBarRests", r"fatText", r"frenchChords", r"funkHeads", r"germanChords", r"hideNotes", r"hideSplitTiedTabNotes", r"hideStaffSwitch", r"huge", r"inStaffSegno", r"italianChords", r"large", r"medianChordGridStyle", r"melisma", r"melismaEnd", r"newSpacingSection", r"noBreak", r"normalsize", r"oneVoice", r"powerChords", r"romanStringNumbers", r"sacredHarpHeads", r"semiGermanChords", r"setEasyHeads", r"shiftOnn", r"shiftOnnn", r"showSplitTiedTabNotes", r"showStaffSwitch", r"skipNC", r"skipNCs", r"small", r"southernHarmonyHeads", r"stopStaffHighlight", r"cueClefUnset", r"tabFullNotation", r"teeny", r"tiny", r"unHideNotes", r"voiceNeutralStyle", r"walkerHeads", r"divisioMinima", r"divisioMaior", r"divisioMaxima", r"finalis", r"virgula"]
_LOOKS += _each("aiken aikenThin funk sacredHarp southernHarmony walker", "HeadsMinor")
_LOOKS += _each("arpeggio", "ArrowDown ArrowUp Bracket Normal Parenthesis ParenthesisDashed")
_LOOKS += _each(
    "arpeggio bassFigureStaffAlignment dots dynamic phrasingSlur script slur stem textSpanner tie "
    "tuplet",
    "Up Down Neutral Both",
)
_LOOKS += _each(
    "autoBeam autoBreaks autoLineBreaks autoPageBreaks balloonLength bassFigureExtenders deadNotes "
    "easyHeads harmonics improvisation kievan markLength mergeDifferentlyDotted "
    "mergeDifferentlyHeaded palmMute predefinedFretboards shift textLength xNotes",
    "On Off",
)
_LOOKS += _each("phrasingSlur slur tie", "Dashed Dotted HalfDashed HalfSolid Solid")
_LOOKS += _each("voice", "One Two Three Four OneStyle TwoStyle ThreeStyle FourStyle")
_LOOKS += _each("dim", "Hairpin TextDecr TextDecresc TextDim")
_LOOKS += _each("setText setHairpin", "Cresc Decr Decresc Dim")
_LOOKS += _each("deprecated deprecatedend", "cresc dim")
_LOOKS += _each(
    "start stop",
    "AcciaccaturaMusic AppoggiaturaMusic GraceMusic MeasureCount MeasureSpanner SlashedGraceMusic "
    "Staff",
)
for _mode in _each("partCombine partcombine", "Apart Automatic Chords SoloI SoloII Unisono"):
    _LOOKS += [_mode, _mode + "Once"]

_BETWEEN_SCORES = ["allowPageTurn", "enablePolymeter", "newpage", "noPageBreak", "noPageTurn", "pageBreak", "pageTurn", "pointAndClickOff", "pointAndClickOn", "tabChordRepetition"]

MODES = {
    "major": 0,
    "minor": -3,
    "ionian": 0,
    "dorian": -2,
    "phrygian": -4,
    "lydian": 1,
    "mixolydian": -1,
    "aeolian": -3,
    "locrian": -5,
}
"""The sharps of each mode on C."""

CONSTANTS: dict[str, object] = {
    **dict.fromkeys(_AFTER_A_NOTE, UNMARKED),
    **dict.fromkeys(["fermata", "fermataMarkup", *_FERMATAS], Marks(fermata=True)),
    **dict.fromkeys(_LOOKS, NOTHING),
    **dict.fromkeys(_BETWEEN_SCORES, VOID),
    **dict.fromkeys(["RemoveEmptyStaves", "RemoveAllEmptyStaves"], Block("with")),
    **{mode: Symbol(mode) for mode in MODES},
    "breve": duration_of(-1),
    "longa": duration_of(-2),
    "maxima": duration_of(-3),
}

LIBRARIES = frozenset(
    ["articulate", "event-listener", "gregorian", "gregorian-init", "lilypond-book-preamble", "paper-defaults", "paper-defaults-init", "predefined-guitar-fretboards", "predefined-guitar-ninth-fretboards", "predefined-mandolin-fretboards", "predefined-ukulele-fretboards", "swing", "titling-init"]
)
"""Files that come with LilyPond, and whose inclusion alone changes no note."""
