"""A damaged file ends in a result or a coded error; the readers are called with no safety net."""

import io
import random
import zipfile
from contextlib import suppress

import pytest

from markitai import readers
from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.source import Source
from markitai.writers.markdown import to_markdown
from tests.containers.builders import zipped


def mutated(data, chance):
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = {name: archive.read(name) for name in archive.namelist()}
        return zipped(parts | {"content.xml": mutated(parts["content.xml"], chance)})
    changed = bytearray(data)
    # Binary files are mostly padding, where a change would test nothing.
    places = [at for at in chance.sample(range(len(data)), 300) if data[at] not in (0, 255)]
    for at in places[: chance.choice((1, 3, 30))]:
        changed[at] = chance.choice((0, 48, 57, 255, chance.randrange(256)))
    return bytes(changed)


@pytest.mark.parametrize("extension", ["doc", "rtf", "odt", "xls", "ods", "ppt", "odp"])
def test_mutated_files(saved_as, tmp_path, extension):
    name, data = saved_as(extension)
    chance, results = random.Random(extension), 0
    for _ in range(60):
        context = Context(Options(), tmp_path, tmp_path / "scratch")
        with suppress(MarkitaiError):
            document = readers.read(Source(name, data=mutated(data, chance)), context)
            results += bool(to_markdown(document.blocks).encode())
    assert results >= 10


def test_a_text_that_is_cut_short_gives_what_is_left_and_visible(convert, saved_as):
    name, data = saved_as("odt")
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = {part: archive.read(part) for part in archive.namelist()}
    parts["content.xml"] = parts["content.xml"].replace(b"</office:document-content>", b"")
    result = convert(name, zipped(parts))
    assert "Cast off" in result.markdown
    assert "vanished" not in result.markdown
    assert "damaged_part" in [notice.code for notice in result.notices]


def test_a_deck_without_its_directory_gets_a_second_try(convert, saved_as):
    name, data = saved_as("ppt")
    result = convert(name, data.replace(b"\0\0\xf5\x0f\x1c\0", b"\0\0\xf5\x0e\x1c\0"))
    assert "Cast off" in result.markdown
    assert [notice.code for notice in result.notices] == ["damaged_part"]
    assert "Text that is hidden or deleted in the original may be included" in result.warnings[0]
