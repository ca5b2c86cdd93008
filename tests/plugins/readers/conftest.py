"""Reading through the plugin's own hook, from text written in the test."""

import io
import zipfile
from pathlib import Path

import pytest

from rameau import Reader
from rameau.base.problems import RameauError
from rameau_plugins.readers import rameau_readers

SAMPLES = Path(__file__).parent / "samples"


class Scores:
    """Writes files, reads them, and shows the results in a form short enough to compare."""

    def __init__(self, folder):
        self.folder = folder
        readers = [each for each in rameau_readers() if isinstance(each, Reader)]
        self._readers = {suffix: reader for reader in readers for suffix in reader.suffixes}

    def open(self, path):
        pieces = self._readers[path.suffix.lower()].read(path)
        if len(pieces) == 1 and isinstance(pieces[0], RameauError):
            raise pieces[0]
        return pieces

    def all(self, suffix, content):
        path = self.folder / f"input{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.open(path)

    def read(self, suffix, content):
        [piece] = self.all(suffix, content)
        return piece

    def refusal(self, suffix, content):
        with pytest.raises(RameauError) as caught:
            self.all(suffix, content)
        problem = caught.value.problem
        assert problem.place.path.name == f"input{suffix}"
        assert problem.hint
        return problem

    def sample(self, suffix):
        """The bytes of one short piece, which is the same in every format."""
        if suffix == ".mxl":
            return self.archive(self.sample(".musicxml"))
        if suffix == ".mscz":
            return self.archive(self.sample(".mscx"), "song.mscx")
        if suffix == ".mid":
            return self.midi(
                "00 ff58 04 03021808  00 ff59 02 ff00  00 ff03 04 536f6e67",
                "00 c047  00 904840  60 4800  00 4140  20 4100  00 4340  8100 804340",
                "00 f0 02 01f7  60 913540  00 3040  8140 3000  60 3500",
            )
        return (SAMPLES / f"song{suffix}").read_bytes()

    @staticmethod
    def archive(score, name="score.xml"):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            container = f'<container><rootfiles><rootfile full-path="{name}"/></rootfiles>'
            archive.writestr("META-INF/container.xml", container + "</container>")
            archive.writestr(name, score)
        return packed.getvalue()

    @staticmethod
    def midi(*tracks, resolution=96):
        """A file from the events of each track, in hexadecimal."""
        data = b"MThd\0\0\0\6\0\1" + len(tracks).to_bytes(2) + resolution.to_bytes(2)
        for track in tracks:
            body = bytes.fromhex(track + "00 ff2f 00")
            data += b"MTrk" + len(body).to_bytes(4) + body
        return data

    @staticmethod
    def notes(piece, voice=None):
        """Sounding notes as `pitch@onset+duration`."""
        notes = [note for note in piece.notes if voice in (None, note.voice.name)]
        return " ".join(f"{note.pitch}@{note.onset}+{note.duration}" for note in notes)

    @staticmethod
    def bars(piece):
        return " ".join(bar.name for bar in piece.bars)


@pytest.fixture
def scores(tmp_path):
    return Scores(tmp_path)
