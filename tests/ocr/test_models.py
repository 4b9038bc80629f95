import hashlib
import io
import json
import os
import shutil
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.errors import MarkitaiError
from markitai.ocr import fast, model_files, networks
from markitai.ocr.languages import BUILT_IN, script_of
from markitai.ocr.scripts import logical_order
from tests.ocr.drawing import SENTENCE, body, saved, scan
from tests.support import cli, convert, web_server

# It stands in for a downloaded recogniser, which has the same inputs and outputs.
ORIGINAL = model_files.packaged(f"models/{model_files.RECOGNIZER}")
KOREAN = "korean_PP-OCRv5_rec_mobile.onnx"


@pytest.fixture
def picture(tmp_path, home, monkeypatch):
    monkeypatch.setenv("MARKITAI_HOME", str(home))
    return saved(scan(SENTENCE), tmp_path / "a.png")


def korean(**settings):
    return {"ocr": {"enabled": True, "lang": "ko", **settings}}


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("en", BUILT_IN),
        ("zh_Hant", BUILT_IN),
        ("sr-Latn", BUILT_IN),
        ("RU", "eslav"),
        ("eng+kor", "korean"),
    ],
)
def test_languages_pick_a_recogniser(language, script):
    assert script_of(language) == script


@pytest.mark.parametrize("language", ["klingon", "", "ru+ko", "../ru"])
def test_other_languages_are_refused(language):
    with pytest.raises(MarkitaiError, match="ocr_lang"):
        script_of(language)


@pytest.mark.parametrize("language", ["ru", "bg", "ko", "ar", "th", "el", "hi", "ta", "te"])
def test_every_script_has_a_published_checksum(language):
    release = model_files.published_release(script_of(language))
    assert release.url.endswith(model_files.file_name(script_of(language)))
    assert len(bytes.fromhex(release.sha256)) == 32


def test_a_recogniser_is_downloaded_once(picture, monkeypatch):
    data = ORIGINAL.read_bytes()
    release = model_files.Release("unused", hashlib.sha256(data).hexdigest())
    monkeypatch.setattr(model_files, "published_release", lambda script: release)
    with web_server({f"/{KOREAN}": ("application/octet-stream", data)}) as url:
        assert body(convert(picture, korean(model_url=url))) == SENTENCE
    assert body(convert(picture, korean(model_url=url) | {"cache": {"enabled": False}})) == SENTENCE


@pytest.mark.parametrize(("served", "reason"), [(KOREAN, "checksum"), ("other", "HTTP 404")])
def test_a_bad_download_leaves_nothing(picture, home, served, reason):
    with (
        web_server({f"/{served}": ("application/octet-stream", b"not it")}) as url,
        pytest.raises(MarkitaiError, match=reason),
    ):
        convert(picture, korean(model_url=url))
    assert list((home / "py-ocr-models").iterdir()) == []


def test_a_recogniser_is_loaded_from_a_named_folder(picture, tmp_path):
    config = korean(model_dir=str(tmp_path))
    with pytest.raises(MarkitaiError, match=f"has no {KOREAN}"):
        convert(picture, config)
    (tmp_path / KOREAN).write_text("not a network")
    with pytest.raises(MarkitaiError, match="not a text recogniser"):
        convert(picture, config)
    shutil.copy(ORIGINAL, tmp_path / KOREAN)
    assert body(convert(picture, config)) == SENTENCE


def test_the_8_bit_form_is_remade_if_broken_and_distrusted_if_inexact(tmp_path):
    def load():
        return fast.fast_recognizer.__wrapped__(ORIGINAL, tmp_path)

    load()
    [path] = tmp_path.iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole[:1000])
    load()
    assert path.stat().st_size == len(whole)
    stored = dict(np.load(io.BytesIO(whole)))
    np.savez(path, **stored | {"labels": np.roll(stored["labels"], 1)})
    assert type(load()) is networks.Recognizer


@pytest.mark.parametrize("character", "月了の鑫")
def test_a_lone_ideograph_among_latin_words_is_read(tmp_path, character):
    text = f"The sign on the door says {character} and nothing else."
    found = body(convert(saved(scan(text), tmp_path / "a.png"), {"ocr": {"enabled": True}}))
    assert found.replace(" ", "") == text.replace(" ", "")


def test_a_page_whose_lines_are_shared_among_cores_keeps_their_order(tmp_path):
    lines = [f"Crate {number} holds {number * 7} jars of honey." for number in range(1, 25)]
    page = scan("".join(f"<p>{line}</p>" for line in lines), height=700)
    assert (
        cli(saved(page, tmp_path / "a.png"), "--ocr", "--pure").stdout.split()
        == " ".join(lines).split()
    )


@given(st.text("abc 019.,()-é中"))
def test_left_to_right_text_keeps_its_order(text):
    assert logical_order(text) == text


@given(
    st.lists(
        st.text("سلامبت", min_size=1) | st.from_regex(r"[0-9]{1,3}(\.[0-9]{2})?", fullmatch=True)
    )
)
def test_arabic_is_put_in_spoken_order_with_numbers_intact(words):
    words = ["عام", *words]
    seen = " ".join(word if word.isascii() else word[::-1] for word in reversed(words))
    assert logical_order(seen) == " ".join(words)


def test_doctor_reports_every_part():
    done = cli("doctor", "--json")
    report = json.loads(done.stdout)
    assert done.returncode == 0
    assert list(report) == ["playwright", "libreoffice", "rapidocr", "llm-api", "vision-model"]
    assert list(report["rapidocr"]) == ["name", "description", "status", "message", "install_hint"]
    assert (report["rapidocr"]["status"], report["llm-api"]["status"]) == ("ok", "missing")


def test_doctor_fails_when_a_configured_part_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "config.json").write_text(json.dumps(korean(model_dir=str(tmp_path))))
    monkeypatch.setenv("MARKITAI_CONFIG", str(tmp_path / "config.json"))
    done = cli("doctor")
    assert done.returncode == 1
    assert f"has no {KOREAN}" in done.stdout


def test_doctor_fails_when_it_cannot_fetch_the_recogniser_asked_for(monkeypatch):
    monkeypatch.setenv("MARKITAI_BROWSER_EXECUTABLE", sys.executable)  # so that none is installed
    with web_server({}) as url:
        mirror = json.dumps({"ocr": {"model_url": url}})
        done = cli("doctor", "--fix", "--json", "--ocr-lang", "ko", "--config-json", mirror)
    assert done.returncode == 1
    assert "HTTP 404" in json.loads(done.stdout)["rapidocr"]["message"]


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    """With telemetry on, it stores an identifier and its queue of events under these folders."""
    user = tmp_path / "user"
    user.mkdir()
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "TMPDIR"), str(user))
    # Not the whole environment, in which importing markitai here has already turned it off.
    kept = {
        name: os.environ[name] for name in ("MARKITAI_HOME", "SYSTEMROOT") if name in os.environ
    }
    done = cli(saved(scan(SENTENCE), tmp_path / "a.png"), "--ocr", "--pure", env=kept | folders)
    assert done.stdout.strip() == SENTENCE
    assert list(user.iterdir()) == []
