import pytest

from markitai.document import Document, Paragraph
from markitai.passes.llm import Enhancer
from tests.llm.provider import Provider
from tests.support import options


@pytest.fixture
def start_provider():
    started = []
    yield lambda: started.append(Provider()) or started[-1]
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def provider(start_provider):
    return start_provider()


@pytest.fixture
async def enhance(provider, tmp_path):
    """Enhance blocks or a document. Keywords are keys of the llm section."""
    enhancer = Enhancer()

    async def run(content=None, config=None, *, name="report.pdf", **llm):
        content = content or [Paragraph(["Sales rose to 95000 in the north."])]
        document = content if isinstance(content, Document) else Document(content)
        llm = {"enabled": True, "model_list": [provider.entry()]} | llm
        settings = options({"llm": llm} | (config or {}))
        return await enhancer.enhance(document, settings, source_name=name, assets_dir=tmp_path)

    yield run
    await enhancer.aclose()
