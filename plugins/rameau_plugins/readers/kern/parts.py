"""Which instrument and staff each kern spine belongs to."""

from collections.abc import Sequence

from rameau.reading import ScoreBuilder, transposition_of
from rameau_plugins.readers.kern.spines import Track

_ON_SEVERAL_STAVES = {
    "cemba": "Harpsichord",
    "clavi": "Clavichord",
    "forte": "Fortepiano",
    "arpa": "Harp",
    "organ": "Organ",
    "piano": "Piano",
}
_INSTRUMENTS = _ON_SEVERAL_STAVES | {
    "alto": "Alto",
    "barit": "Baritone",
    "bass": "Bass",
    "calto": "Contralto",
    "cangl": "English horn",
    "cant": "Cantus",
    "cbass": "Double bass",
    "cello": "Cello",
    "clar": "Clarinet",
    "cor": "Horn",
    "fagot": "Bassoon",
    "flt": "Flute",
    "guitr": "Guitar",
    "mezzo": "Mezzo-soprano",
    "oboe": "Oboe",
    "picco": "Piccolo",
    "soprn": "Soprano",
    "tenor": "Tenor",
    "timpa": "Timpani",
    "tromb": "Trombone",
    "tromp": "Trumpet",
    "tuba": "Tuba",
    "viola": "Viola",
    "violn": "Violin",
    "vox": "Voice",
}


def arrange(
    builder: ScoreBuilder, tracks: Sequence[Track], voices: Sequence[tuple[int, int]]
) -> None:
    """Give a builder its parts, voices and staves, once all the spines are known.

    Until now its staves were the numbers of tracks, and its voices indices into `voices`, which
    are pairs of a track's number and a layer. Kern lists the lowest staff first, unless `*staff`
    says otherwise.
    """
    order = list(reversed(tracks))
    if all(track.staff is not None for track in tracks) and all(t.part is None for t in tracks):
        order.sort(key=lambda track: track.staff or 0)
    part = staff = 0
    places: dict[int, tuple[int, int, int]] = {}
    for rank, track in enumerate(order):
        above = order[rank - 1] if rank else None
        if not (above and _same_part(above, track)):
            part += 1
        if not (above and track.staff is not None and above.staff == track.staff):
            staff += 1
        name = track.name or _INSTRUMENTS.get(track.instrument or "")
        builder.parts[part] = builder.parts.get(part) or name
        places[track.number] = part, rank, builder.staff(part, staff)
    indices = [builder.voice(*places[track][:2], layer) for track, layer in voices]
    staves = [places[track.number][2] for track in tracks]
    undo = [transposition_of(-track.moved[0], -track.moved[1]) for track in tracks]
    if len(set(undo)) == 1:
        undo = [None] * len(tracks)  # The whole piece was moved to another key, and stays there.
    builder.written = [  # This is several times as fast as `_replace`.
        h._replace(voice=indices[h.voice], staff=staves[h.staff], transposition=undo[h.staff])
        for h in builder.written
    ]
    builder.annotations = [a._replace(staff=staves[a.staff]) for a in builder.annotations]
    builder.clefs = [clef._replace(staff=staves[clef.staff]) for clef in builder.clefs]
    builder.keys = [key._replace(staff=staves[key.staff]) for key in builder.keys]
    if any(track.first_clefs.keys() - {"clef"} for track in tracks):
        by_staff = {staves[t.number]: t.first_clefs for t in order if t.first_clefs}
        names = (clefs.get("oclef") or clefs.get("clef", "?") for clefs in by_staff.values())
        builder.describe("original clefs", " ".join(names))


def _same_part(above: Track, below: Track) -> bool:
    if above.part is not None and below.part is not None:
        return above.part == below.part
    if above.name and below.name and above.name != below.name:
        return False
    if above.staff is not None and above.staff == below.staff:
        return True
    return above.instrument == below.instrument and above.instrument in _ON_SEVERAL_STAVES
