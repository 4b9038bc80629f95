import pytest

from markitai import history
from markitai.library import intake
from markitai.library.search import Request, search
from markitai.library.store import Held, PrivateStore
from markitai.library.stored import Stored


class Desk:
    """Markdown in a store of its own, without a server."""

    def __init__(self):
        self.store = PrivateStore(1 << 30, in_memory=True)
        self.files = {}

    def add(self, text, name="doc.md"):
        digest = intake.add_text(self.store, text, intake.Name(name, "", "", "", ""), {})
        self.files[name] = Held(self.store, digest)
        with self.store.open() as database:
            return Stored(database, digest)

    def search(self, query, **fields):
        """The same whether the text is scanned or indexed."""
        with self.store.writing() as database:
            database.execute("INSERT INTO words (words) VALUES ('delete-all')")
            database.execute("UPDATE documents SET indexed_to = 0")
        scanned, _ = search(Request(query, **fields), self.files, {})
        intake.index(self.store)
        indexed, was_scanned = search(Request(query, **fields), self.files, {})
        assert not was_scanned
        assert indexed == scanned
        return indexed


@pytest.fixture(autouse=True)
def fresh_history(monkeypatch):
    """Without a cache, the journal belongs to the process, which tests share."""
    monkeypatch.setattr(history, "_unwritten", bytearray())


@pytest.fixture(scope="session")
def new_desk():
    return Desk


@pytest.fixture
def desk():
    return Desk()
