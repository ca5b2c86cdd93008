"""Find a piece's phrases: by its fermatas if it is a chorale, and else by a model."""

from collections.abc import Sequence

from rameau import Analysis, Cadence, Lines, Model, Phrase, Phrases, RameauError
from rameau.theory import fermatas_mark_phrases, is_lone_melody, with_cadences
from rameau_plugins.arrays import one_thread
from rameau_plugins.phrases.chorales import fermata_phrases
from rameau_plugins.phrases.decoding import peaks
from rameau_plugins.phrases.network import CLOSE, Ensemble, ensembles
from rameau_plugins.phrases.predictions import Predictions
from rameau_plugins.phrases.rows import note_rows

_MELODY_THRESHOLD = 0.45
_LONGEST_TUNE = 160  # Notes. A longer melody, as in a cello suite, is better read by its chords.


@one_thread()
def find_phrases(model: Model, lines: Lines, analysis: Analysis, marked: Phrases) -> Phrases:
    """Return the phrases with their cadences. If some are `marked`, only the cadences are found."""
    piece = lines.piece
    if fermatas_mark_phrases(piece):
        found = fermata_phrases(lines, analysis)
        return with_cadences(marked, _cadences_of(found), piece) if marked else found
    networks = ensembles(model)
    has_chords = any(span.label.numeral for span in analysis.spans)
    is_tune = (not has_chords or len(piece.notes) <= _LONGEST_TUNE) and is_lone_melody(piece)
    given = marked
    if is_tune and not marked and "melody" in networks:
        marked = _melody_phrases(networks["melody"], lines, analysis)
    if not has_chords and (marked or not is_tune):
        return marked
    if not (has_chords and "beats" in networks):
        wanted = "music with chords" if has_chords else "lone melodies"
        hint = "train it on some too, or make it with --fine-tune"
        raise RameauError(f"the model of phrases has learnt from no {wanted}", hint=hint)
    predictions = Predictions(networks, lines, analysis, given)
    return with_cadences(marked, predictions.cadences(), piece) if marked else predictions.phrases()


def _cadences_of(phrases: Sequence[Phrase]) -> list[Cadence]:
    return [phrase.cadence for phrase in phrases if phrase.cadence]


def _melody_phrases(network: Ensemble, lines: Lines, analysis: Analysis) -> Phrases:
    """Return phrases that share out all the notes of a lone melody."""
    notes = lines.top
    closing = network.run(note_rows(notes, analysis)).probs[:, CLOSE]
    closing[-2:] = 0
    lasts = [*peaks(closing, _MELODY_THRESHOLD), len(notes) - 1]
    return Phrases(
        Phrase(notes[before + 1].start, notes[last].end, None, notes[last].start)
        for before, last in zip([-1, *lasts], lasts, strict=False)
    )
