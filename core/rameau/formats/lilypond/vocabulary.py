"""LilyPond's commands that take no arguments, with the names that earlier versions gave them."""

from itertools import product

from rameau.formats.lilypond.source import words
from rameau.formats.lilypond.tree import NOTHING, VOID
from rameau.formats.lilypond.values import UNMARKED, Block, Marks, Symbol, duration_of


def _each(stems: str, endings: str) -> frozenset[str]:
    return frozenset(stem + end for stem, end in product(words(stems), words(endings)))


_AFTER_A_NOTE = words(
    """! < > ( ) - ^ accent arpeggio breakDynamicSpan coda cr cresc decr decresc dim downbow
    downmordent downprall endcr endcresc enddecr enddecresc enddim episemFinis episemInitium
    espressivo f ff fff ffff fffff flageolet fp fz glide glissando halfopen harmonic
    haydnturn laissezVibrer lheel lineprall ltoe marcato mf mordent mp n noBeam open p
    portato pp ppp pppp ppppp prall pralldown prallmordent prallprall prallup
    reverseturn rfz rheel rtoe segno sf sff sfp sfz signumcongruentiae slashturn
    snappizzicato sp spp staccatissimo staccato stopped tenuto thumb treCorde trill turn
    unaCorda upbow upmordent upprall varcoda vowelTransition accentus circulus ictus
    semicirculus"""
)
_AFTER_A_NOTE |= _each("start stop", "GraceSlur Group TextSpan TrillSpan")
_AFTER_A_NOTE |= _each("sustain sostenuto", "On Off Down Up")
_AFTER_A_NOTE |= _each("dash", "Bang Bar Dash Dot Hat Larger Plus Underscore")

_FERMATAS = _each("short long veryshort verylong henzeshort henzelong", "fermata")

_LAYOUT = words(
    """[ ] ~ aikenHeads aikenThinHeads allowBreak arabicStringNumbers break breathe caesura
    compressEmptyMeasures compressFullBarRests crescHairpin crescTextCresc defaultNoteHeads
    emptyText endSkipNCs endincipit expandEmptyMeasures expandFullBarRests fatText
    frenchChords funkHeads germanChords hideNotes hideSplitTiedTabNotes hideStaffSwitch huge
    inStaffSegno italianChords large medianChordGridStyle
    newSpacingSection noBreak normalsize oneVoice powerChords romanStringNumbers
    sacredHarpHeads semiGermanChords setEasyHeads shiftOnn shiftOnnn showSplitTiedTabNotes
    showStaffSwitch skipNC skipNCs small southernHarmonyHeads stopStaffHighlight
    cueClefUnset tabFullNotation teeny tiny unHideNotes voiceNeutralStyle walkerHeads
    divisioMinima divisioMaior divisioMaxima finalis virgula"""
)
_LAYOUT |= words(
    """ascendens auctum cavum deminutum descendens flexa inclinatum linea oriscus pes quilisma
    stropha virga"""
)
_LAYOUT |= _each("aiken aikenThin funk sacredHarp southernHarmony walker", "HeadsMinor")
_LAYOUT |= _each("arpeggio", "ArrowDown ArrowUp Bracket Normal Parenthesis ParenthesisDashed")
_LAYOUT |= _each(
    "arpeggio bassFigureStaffAlignment dots dynamic phrasingSlur script slur stem textSpanner tie "
    "tuplet",
    "Up Down Neutral Both",
)
_LAYOUT |= _each(
    "autoBreaks autoLineBreaks autoPageBreaks balloonLength deadNotes "
    "easyHeads harmonics improvisation kievan markLength mergeDifferentlyDotted "
    "mergeDifferentlyHeaded palmMute predefinedFretboards shift textLength xNotes",
    "On Off",
)
_LAYOUT |= _each("phrasingSlur slur tie", "Dashed Dotted HalfDashed HalfSolid Solid")
_LAYOUT |= _each("voice", "One Two Three Four OneStyle TwoStyle ThreeStyle FourStyle")
_LAYOUT |= _each("dim", "Hairpin TextDecr TextDecresc TextDim")
_LAYOUT |= _each("setText setHairpin", "Cresc Decr Decresc Dim")
_LAYOUT |= _each("deprecated deprecatedend", "cresc dim")
_LAYOUT |= _each(
    "start stop",
    "AcciaccaturaMusic AppoggiaturaMusic GraceMusic MeasureCount MeasureSpanner SlashedGraceMusic "
    "Staff",
)
for _mode in _each("partCombine partcombine", "Apart Automatic Chords SoloI SoloII Unisono"):
    _LAYOUT |= {_mode, _mode + "Once"}

_BETWEEN_SCORES = words(
    """allowPageTurn enablePolymeter newpage noPageBreak noPageTurn pageBreak pageTurn
    pointAndClickOff pointAndClickOn tabChordRepetition"""
)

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
    **dict.fromkeys(_LAYOUT, NOTHING),
    **dict.fromkeys(_BETWEEN_SCORES, VOID),
    **dict.fromkeys(["RemoveEmptyStaves", "RemoveAllEmptyStaves"], Block("with")),
    "EnableGregorianDivisiones": Block("with"),
    **{mode: Symbol(mode) for mode in MODES},
    "repeatTie": Marks(repeat_tie=True),
    "default": Symbol("default"),
    "breve": duration_of(-1),
    "longa": duration_of(-2),
    "maxima": duration_of(-3),
}

LIBRARIES = words(
    """articulate event-listener gregorian gregorian-init lilypond-book-preamble paper-defaults
    paper-defaults-init predefined-guitar-fretboards predefined-guitar-ninth-fretboards
    predefined-mandolin-fretboards predefined-ukulele-fretboards swing titling-init"""
)
"""Files that come with LilyPond, and whose inclusion alone changes no note."""
