"""The scores on which the network that links notes is trained, and those on which it is tested.

They are in the reference data: `harmony` (When in Rome), `dcml` and `counterpoint`.
"""

import csv
import zlib

from rameau_corpus.palestrina import palestrina

QUARTETS = "ABC", "mendelssohn_quartets"
KEYBOARD = """bach_en_fr_suites beethoven_piano_sonatas chopin_mazurkas cpe_bach_keyboard
dvorak_silhouettes grieg_lyric_pieces kozeluh_sonatas liszt_pelerinage mozart_piano_sonatas
scarlatti_sonatas schumann_kinderszenen tchaikovsky_seasons""".split()  # noqa: SIM905


def _lot(name, lots):
    return zlib.crc32(name.encode()) % lots


def _listed(folder, testing):
    """The rows of an index. A tenth of its `train` pieces were kept apart, to make choices on."""
    with (folder / "index.csv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index) if row.get("chords") != "0"]
    if testing:
        return [row for row in rows if row["split"] == "dev"]
    return [row for row in rows if row["split"] == "train" and _lot(row["piece"], 10)]


def corpora(data, testing):
    """Each kind of music, with its scores. Palestrina's masses are split whole."""
    harmony, dcml = (_listed(data / name, testing) for name in ("harmony", "dcml"))

    def in_rome(name):
        rows = (r for r in harmony if r["set"] == name and not r["piece"].startswith("beethoven"))
        return [data / "harmony" / name / row["piece"] / row["score"] for row in rows]

    def in_dcml(names):
        rows = (row for row in dcml if row["corpus"] in names)
        return [data / "dcml" / row["corpus"] / row["piece"] / "score.mscz" for row in rows]

    lots = {m.name: _lot(m.title.split(":")[0], 5) for m in palestrina() if not m.duplicate_of}
    masses = [f"palestrina:{n}" for n, lot in lots.items() if (lot == 0 if testing else lot > 1)]
    chansons = sorted((data / "counterpoint" / "du-chemin" / "scores").iterdir())
    return {
        "chorales": in_rome("chorales"),
        "Palestrina": masses[::3] if testing else masses,
        "Josquin": sorted((data / "counterpoint" / "scores").iterdir()) if testing else [],
        "chansons": [path for i, path in enumerate(chansons) if (i % 3 == 0) == testing],
        "madrigals": in_rome("madrigals"),
        "quartets": in_dcml(QUARTETS),
        "other quartets": [] if testing else in_rome("quartets"),
        "keyboard": [] if testing else in_dcml(KEYBOARD),
    }
