import pytest

from markitai.errors import MarkitaiError
from tests import support


@pytest.fixture
def convert(tmp_path):
    """Convert a file made from a name and its text or bytes."""

    def run(name, content, config=None, **arguments):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return support.convert(path, config, **arguments)

    return run


@pytest.fixture
def body(convert):
    return lambda *file, **arguments: convert(*file, **arguments).markdown.strip("\n")


@pytest.fixture
def warned(convert):
    return lambda *file: [notice.code for notice in convert(*file).notices]


@pytest.fixture
def failure(convert):
    def run(*file, **arguments):
        with pytest.raises(MarkitaiError) as raised:
            convert(*file, **arguments)
        return raised.value

    return run
