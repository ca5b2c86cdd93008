"""Seeded four-part exercises in half notes, as MusicXML with their numerals under the bass."""

from itertools import product

import rameau

PHRASES = {
    "major": [
        "I IV V I vi ii6 V7 I",
        "I V43 I6 ii65 I64 V7 I I6",
        "I viio6 I6 IV V V42 I6 I",
        "I vi IV ii V7 vi IV V",
        "I V64 I6 V65/V V V7 I I",
        "I V7/IV IV V65/V I64 V7 vi V",
        "I IV64 I V6 vi V7/V V V7",
        "I iii IV V I V/vi vi V",
    ],
    "minor": [
        "i iv V i VI iio6 V7 i",
        "i V43 i6 iiø65 i64 V7 i i6",
        "i viio6 i6 iv V V42 i6 i",
        "i v6 iv6 V i VII III V",
        "i viio7 i bII6 V V7 VI V",
        "i V7/iv iv It6 V V7 i V",
        "i iv64 i V65/III III iio6 i64 V",
    ],
}
CLOSES = {"major": "I I6 IV ii6 I64 V7 I I", "minor": "i i6 iv iio6 i64 V7 i i"}
_RANGES = (60, 79), (55, 72), (48, 67), (40, 59)
_SIGNATURES = {"major": 0, "minor": -3}


def numerals(chance, key, phrases=4):
    """Return the numerals of some phrases of four bars, the last of which closes in the tonic."""
    texts = [*chance.sample(PHRASES[key.mode], phrases - 1), CLOSES[key.mode]]
    return " ".join(texts).split()


def _voicings(chord):
    def pitches(names, voice):
        every = (rameau.Pitch(name.fifths, octave) for name in names for octave in range(2, 6))
        return [pitch for pitch in every if _RANGES[voice][0] <= pitch.midi <= _RANGES[voice][1]]

    members = chord.members
    choices = [*(pitches(members, voice) for voice in range(3)), pitches([chord.bass], 3)]
    for notes in product(*choices):
        whole = {note.pitch_class for note in notes} == members.keys()
        if whole and list(notes) == sorted(notes, reverse=True):
            yield notes


def realised(key, texts):
    """Return a chord from the top down for each numeral, each as near as it can be to the last."""
    chords = [[rameau.Pitch.parse(name) for name in ("C5", "F4", "A3", "C3")]]
    for text in texts:

        def distance(notes):
            return sum(abs(a.midi - b.midi) for a, b in zip(notes, chords[-1], strict=True))

        chords.append(list(min(_voicings(rameau.label(f"{key}: {text}").chord), key=distance)))
    return chords[1:]


def musicxml(key, chords, texts=()):
    """Return a score on two staves. With `texts`, each chord has its numeral."""
    sharps = key.tonic.fifths + _SIGNATURES[key.mode]
    opening = (
        f"<attributes><divisions>1</divisions><key><fifths>{sharps}</fifths></key>"
        "<time><beats>4</beats><beat-type>4</beat-type></time><staves>2</staves>"
        '<clef number="1"><sign>G</sign><line>2</line></clef>'
        '<clef number="2"><sign>F</sign><line>4</line></clef></attributes>'
    )
    bars = []
    for first in range(0, len(chords), 2):
        voices = [
            "".join(_note(chords, texts, n, voice) for n in (first, first + 1))
            for voice in range(4)
        ]
        music = "<backup><duration>4</duration></backup>".join(voices)
        bars.append(f'<measure number="{len(bars) + 1}">{"" if bars else opening}{music}</measure>')
    parts = '<part-list><score-part id="P1"><part-name>Choir</part-name></score-part></part-list>'
    part = f'<part id="P1">{"".join(bars)}</part>'
    return f'<score-partwise version="4.0">{parts}{part}</score-partwise>'


def _note(chords, texts, index, voice):
    pitch = chords[index][voice]
    name, staff = pitch.pitch_class, f"<staff>{1 + voice // 2}</staff>"
    label = ""
    if texts and voice == 3:
        label = f"<harmony><function>{texts[index]}</function><kind>none</kind>{staff}</harmony>"
    return (
        f"{label}<note><pitch><step>{name.letter}</step><alter>{name.alteration}</alter>"
        f"<octave>{pitch.octave}</octave></pitch><duration>2</duration>"
        f"<voice>{voice + 1}</voice><type>half</type>{staff}</note>"
    )
