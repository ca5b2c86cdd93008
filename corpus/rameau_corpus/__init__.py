"""The collections that come with Rameau."""

from pathlib import Path

from rameau import Collection, Member, hookimpl, lazy


def examples() -> list[Member]:
    """A few short LilyPond scores with model-labelled sheets, written for Rameau."""
    folder = Path(__file__).parent / "examples"
    members = []
    for score in sorted(folder.glob("*.ly")):
        sheets = (score.with_suffix(suffix) for suffix in (".rntxt", ".fun", ".pop"))
        members.append(Member(score.stem, score, tuple(filter(Path.exists, sheets))))
    return members


@hookimpl
def rameau_collections() -> list[Collection]:
    return [
        Collection("chorales", lazy(f"{__name__}.chorales:chorales")),
        Collection("examples", examples),
        Collection("monteverdi", lazy(f"{__name__}.monteverdi:monteverdi")),
        Collection("palestrina", lazy(f"{__name__}.palestrina:palestrina")),
        Collection("essen", lazy(f"{__name__}.essen:essen")),
    ]
