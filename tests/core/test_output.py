import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from markitai import conversion
from markitai.errors import MarkitaiError
from markitai.job import Job
from markitai.pictures import store_picture
from markitai.source import Source, public_url
from markitai.writers.files import safe_name, url_stem
from tests.support import options


def run(path, folder, **arguments):
    return conversion.convert(Job(Source(path.name, path), options(**arguments), folder))


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_concurrent_conversions_of_one_name_get_a_file_each(tmp_path):
    source = write(tmp_path / "a.txt", "words")
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: run(source, tmp_path / "out"), range(20)))
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"a.txt.md", *(f"a.txt.v{n}.md" for n in range(2, 21))}


@pytest.mark.parametrize("pure", [False, True])
def test_skip_keeps_only_the_same_sources_output(tmp_path, pure):
    first, other = write(tmp_path / "1/a.txt", "first"), write(tmp_path / "2/a.txt", "other")
    out = tmp_path / "out"
    run(first, out, pure=pure)
    outcomes = [run(path, out, on_conflict="skip", pure=pure) for path in (first, other, other)]
    assert [(r.markdown, r.skip_reason, r.markdown_file.name) for r in outcomes] == [
        ("first\n", "exists", "a.txt.md"),
        ("other\n", None, "a.txt.v2.md"),
        ("other\n", "exists", "a.txt.v2.md"),
    ]


def test_an_input_is_never_overwritten(tmp_path):
    source = write(tmp_path / "notes.md", "mine")
    job = Job(Source(source.name, source), options(on_conflict="overwrite"), tmp_path, "notes")
    with pytest.raises(MarkitaiError, match="own input"):
        conversion.convert(job)
    assert source.read_text() == "mine"


@pytest.mark.parametrize("name", [".env", "prod.env", ".env.local", "id_rsa", "server.pem"])
def test_key_files_are_refused_even_behind_a_link(tmp_path, name):
    (tmp_path / "notes.txt").symlink_to(write(tmp_path / name, "KEY=1"))
    for path in (tmp_path / name, tmp_path / "notes.txt"):
        with pytest.raises(MarkitaiError) as caught:
            run(path, tmp_path / "out")
        assert caught.value.code == "NOT_ALLOWED"


@pytest.mark.parametrize(
    ("url", "stem"),
    [
        ("https://x.org/a/caf%C3%A9/", "café"),
        ("http://127.0.0.1:8080/page?q=1", "127_0_0_1_8080_page"),
        ("http://user:pw@x.org:81", "x_org_81"),
        ("https://x.org/..%2F..%2Fetc", "_.._etc"),
        ("https://x.org/NUL", "_NUL"),
    ],
)
def test_names_from_urls(url, stem):
    assert url_stem(url) == stem


def test_long_names_fit_and_stay_distinct():
    first, second = (safe_name("語" * 200 + end) for end in "ab")
    assert first != second and len(first.encode()) <= 220


def test_secrets_leave_a_url():
    assert public_url("https://u:p@x.org/a?id=7&access_token=s#t") == (
        "https://x.org/a?id=7&access_token=REDACTED#t"
    )


def picture(size, kind, mode="RGB"):
    data = io.BytesIO()
    Image.new(mode, size).save(data, kind)
    return data.getvalue()


def test_pictures_are_re_encoded_only_when_needed(tmp_path):
    def stored(*arguments):
        return store_picture(picture(*arguments), tmp_path, options())

    assert stored((300, 200), "png").read_bytes() == picture((300, 200), "png")
    assert stored((30, 200), "png") is None
    assert stored((300, 200), "bmp").suffix == ".jpg"
    with Image.open(stored((3840, 200), "png", "RGBA")) as shrunk:
        assert (shrunk.size, shrunk.format, shrunk.mode) == ((1920, 100), "PNG", "RGBA")


def test_an_edited_source_replaces_its_own_kept_base_and_no_other(tmp_path):
    source, out = write(tmp_path / "a.txt", "old"), tmp_path / "out"
    write(out / "a.txt.md", "someone's own")

    def enhance(replaces):
        job = Job(Source(source.name, source), options(keep_base=True), out, replaces=replaces)
        job, document = conversion.read(job)
        return conversion.write(job, document, document).markdown_file

    first = enhance(None)
    source.write_text("new")
    enhance(first)
    endings = {path.name: path.read_text().split()[-1] for path in out.iterdir()}
    assert endings == {"a.txt.md": "own", "a.txt.v2.md": "new", "a.txt.llm.md": "new"}


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (" https://me:hunter2@example.com/a", "https://example.com/a"),
        ("https://me:hun#ter/2@example.com/a", "https://example.com/a"),
        ("https://me:hun@ter2@example.com/@a", "https://example.com/@a"),
        ("https://example.com:8080/@a", "https://example.com:8080/@a"),
        ("https://[::1]/@a:b@c", "https://[::1]/@a:b@c"),
    ],
)
def test_credentials_go_however_carelessly_they_were_typed(given, shown):
    assert public_url(given) == shown


def test_no_draft_is_begun_once_the_work_is_abandoned(tmp_path):
    script = """
import os, sys, threading, pathlib
from markitai import storage
storage.abandon_work(0)
late = threading.Thread(target=storage.write_atomically, args=(pathlib.Path(sys.argv[1]), b""))
late.start()
late.join(0.2)
os._exit(0)
"""
    (folder := tmp_path / "out").mkdir()
    subprocess.run([sys.executable, "-c", script, folder / "late.md"], check=True)
    assert list(folder.iterdir()) == []
