import pytest

from markitai.errors import MarkitaiError
from tests import support
from tests.containers import samples
from tests.containers.builders import save_as


@pytest.fixture
def convert(tmp_path):
    def run(name, content, config=None, **arguments):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return support.convert(path, config, **arguments)

    return run


@pytest.fixture
def body(convert):
    return lambda *file, **arguments: convert(*file, **arguments).markdown.strip("\n")


@pytest.fixture
def failure(convert):
    def run(*file, **arguments):
        with pytest.raises(MarkitaiError) as raised:
            convert(*file, **arguments)
        return raised.value

    return run


@pytest.fixture(scope="session")
def saved_as(libreoffice, tmp_path_factory):
    """The name and bytes of the sample of its kind, as LibreOffice saves it in a format."""
    folder = tmp_path_factory.mktemp("saved")

    def save(extension):
        path = folder / f"sample.{extension}"
        if not path.exists():
            flat, content = samples.FOR_FORMAT[extension]
            (folder / flat).write_text(content, encoding="utf-8")
            save_as(libreoffice, folder / flat, extension)
        return path.name, path.read_bytes()

    return save
