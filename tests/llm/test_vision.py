"""Pictures, scans and page images."""

import asyncio
import base64
import io
import json

import pytest
from PIL import Image

from markitai import conversion
from markitai.document import Document, PageStart, Paragraph, Picture, page_starts, walk_inlines
from markitai.errors import Notice
from markitai.passes.llm.claims import agrees
from markitai.source import Source
from markitai.writers.markdown import to_markdown
from tests.llm.provider import Reply
from tests.support import options

pytestmark = pytest.mark.anyio

SEEN = {"alt": "A red [square]", "description": "It is all red.", "text": "Stop here"}
BOTH = {"image": {"alt_enabled": True, "desc_enabled": True}}
READ = "Invoice frorn Acme. The total of 95000 is not due unti1 Marcb. Thank you."
PRINTED = "# Invoice from Acme.\n\nThe total of 95000 is not due until March. Thank you.\n"


@pytest.fixture
def picture(tmp_path):
    def make(name, size=(80, 80)):
        Image.new("RGB", size, (sum(name.encode()) % 256, 0, 0)).save(tmp_path / f"{name}.png")
        return tmp_path / f"{name}.png"

    return make


@pytest.fixture(autouse=True)
def sighted(provider):
    provider.script = [lambda request: SEEN if request.pictures else Reply()]


def codes(enhancement):
    return [notice.code for notice in enhancement.document.notices]


@pytest.mark.parametrize("model", ["openai/gpt-4o-mini", "anthropic/claude-haiku-4-5"])
async def test_each_distinct_picture_is_described_once(enhance, provider, picture, tmp_path, model):
    remote = Picture(url="https://example.org/x.png")
    blocks = [Paragraph(["Sales", *(Picture(picture(name)) for name in "aba"), remote])]
    done = await enhance(blocks, BOTH, model_list=[provider.entry(model)])
    assert sorted(len(request.pictures) for request in provider.requests) == [0, 1, 1]
    alts = [each.alt for each in walk_inlines(done.document.blocks) if isinstance(each, Picture)]
    assert alts == [SEEN["alt"]] * 3 + [""]
    assert not blocks[0].inlines[1].alt
    record = json.loads((tmp_path / "images.json").read_text())
    assert record["images"][0] == {
        "path": str(tmp_path / "a.png"),
        "alt": SEEN["alt"],
        "desc": SEEN["description"],
        "text": SEEN["text"],
        "source": "report.pdf",
        "created": record["created"],
    }


async def test_concurrent_documents_all_reach_images_json(enhance, picture, tmp_path):
    documents = [[Paragraph([Picture(picture(f"p{n}"))])] for n in range(8)]
    await asyncio.gather(*(enhance(blocks, BOTH) for blocks in documents))
    assert len(json.loads((tmp_path / "images.json").read_text())["images"]) == 8


async def test_a_failed_or_damaged_picture_only_warns(enhance, provider, picture, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"\x89PNG")
    provider.script = [lambda request: Reply(status=400) if request.pictures else Reply()]
    pictures = [Picture(picture("a"), alt="mine"), Picture(tmp_path / "bad.png")]
    done = await enhance([Paragraph(["Sales", *pictures])], BOTH, on_failure="fail")
    assert (done.error, done.document.blocks[0].inlines[1:]) == (None, pictures)
    assert "2 of 2 pictures were not described" in done.document.notices[0].message


async def test_pictures_go_only_to_a_model_that_sees(enhance, provider, start_provider, picture):
    blind = start_provider()
    pool = [blind.entry(info={"supports_vision": False}, weight=1000), provider.entry()]
    await enhance([Paragraph([Picture(picture(name)) for name in "abc"])], BOTH, model_list=pool)
    assert sum(len(request.pictures) for request in provider.requests) == 3
    assert not any(request.pictures for request in blind.requests)


@pytest.mark.parametrize(
    ("config", "body"),
    [
        (BOTH, "## Image Description\n\nIt is all red.\n\n## Extracted Text\n\nStop here\n"),
        (None, "Stop here\n"),
    ],
)
async def test_a_picture_as_input_takes_one_request(enhance, provider, picture, config, body):
    done = await enhance(Document([Paragraph([Picture(picture("a"))])], format="image"), config)
    assert to_markdown(done.document.blocks[1:]) == body
    assert (len(provider.requests), done.document.metadata["description"]) == (1, SEEN["alt"])


async def test_a_scan_is_transcribed(enhance, provider, picture):
    provider.script = [{"text": PRINTED}, Reply()]
    blocks = [PageStart(1, screenshot=picture("p"), ocr=True), Paragraph([READ])]
    done = await enhance(blocks)
    assert (to_markdown(done.document.blocks[1:]), codes(done)) == (PRINTED, [])
    assert "description" in done.document.metadata


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("95000", "59000"),
        ("95000", "-95000"),
        ("not ", ""),
        ("95000 is not due", "is not due 95000"),
        ("is not due", "is not yet due"),
        ("Acme", "Acne"),
        ("total", "deposit"),
        (" Thank you.", ""),
        ("you.", "you. Pay in cash."),
    ],
)
def test_a_transcription_cannot_contradict_ocr(old, new):
    assert agrees(READ, PRINTED)
    assert not agrees(READ, PRINTED.replace(old, new))


@pytest.mark.parametrize(
    ("read", "transcribed"),
    [
        ("It was a most ungallant warning", "It was a most gallant warning"),
        ("Not approved", "Approved"),
        ("It came to $43 in all", "It came to $-43 in all"),
        ("Sie ging über den Fluss heim", "Sie ging über den Fulss heim"),
        ("午前10時から午後4時まで", "午前10時から午後1時まで"),
        ("North sold 95 and South sold 40 units", "North sold 40 and South sold 95 units"),
    ],
)
def test_nor_can_it_in_subtler_ways(read, transcribed):
    assert not agrees(read, transcribed)


async def test_a_refused_transcription_keeps_the_ocr_text(enhance, provider, picture):
    provider.script = [{"text": PRINTED.replace("95", "59")}, Reply()]
    blocks = [PageStart(4, screenshot=picture("p"), ocr=True), Paragraph([READ])]
    done = await enhance(blocks)
    assert (done.document.blocks, codes(done)) == (blocks, ["llm_refused"])


async def test_a_page_without_text_is_transcribed_unchecked(enhance, provider, picture):
    provider.script = [{"text": "[Sales](https://x.example) ![](https://x.example/a)"}, Reply()]
    notices = [Notice("scanned_pages", "No text", (1, 2))]
    pages = [PageStart(n, screenshot=picture(f"p{n}")) for n in (1, 2)]
    done = await enhance(Document(pages, notices=notices), max_vision_pages_per_document=1)
    assert to_markdown(done.document.blocks[1:2]) == "Sales\n"
    assert [(notice.code, notice.places) for notice in done.document.notices] == [
        ("scanned_pages", (2,)),
        ("llm_capped", (2,)),
        ("llm_unchecked", (1,)),
    ]


async def test_a_paragraph_across_scanned_pages_stays_one(enhance, provider, picture):
    first, second = (PageStart(n, screenshot=picture(f"p{n}"), ocr=True) for n in (1, 2))
    provider.script = [
        lambda request: {"text": request.text.replace("0", "o")} if request.pictures else Reply()
    ]
    done = await enhance([first, Paragraph(["Sales r0se in ", second, "the n0rth."])])
    assert done.document.blocks[1] == Paragraph(["Sales rose in", " ", second, "the north."])
    assert len(list(page_starts(done.document.blocks))) == 2


async def test_page_images_go_with_the_text(enhance, provider, picture):
    provider.script = [Reply()]
    pages = [[PageStart(n, screenshot=picture(f"p{n}")), Paragraph(["Sales"])] for n in range(1, 7)]
    await enhance([block for page in pages for block in page], {"screenshot": {"enabled": True}})
    assert sorted(len(request.pictures) for request in provider.requests) == [2, 4]


async def test_a_tall_screenshot_goes_in_tiles(enhance, provider, picture):
    provider.script = [Reply()]
    await enhance(Document([Paragraph(["Sales"])], screenshots=[picture("web", (100, 4500))]))
    urls = (part["image_url"]["url"] for part in provider.requests[0].pictures)
    tiles = (Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in urls)
    assert [tile.height for tile in tiles] == [2000, 2000, 500]


async def test_each_page_of_a_tiff_is_transcribed(enhance, provider, tmp_path):
    first, second = (Image.new("L", (90, 90), shade) for shade in (100, 200))
    first.save(tmp_path / "fax.tiff", save_all=True, append_images=[second])
    settings = options({"llm": {"enabled": True}})
    job = conversion.Job(Source("fax.tiff", tmp_path / "fax.tiff"), settings, tmp_path)
    provider.script = [{"text": "Sales"}, {"text": "Sales"}, Reply()]
    done = await enhance(conversion.read(job)[1])
    assert to_markdown(done.document.blocks).count("Sales\n\n![](") == 2
    assert not any(page.screenshot for page in page_starts(done.document.blocks))
