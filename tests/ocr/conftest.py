import shutil

import pytest


@pytest.fixture(autouse=True)
def ocr_home(home, tmp_path_factory, monkeypatch):
    """One home for all these tests, so that the 8-bit recogniser is derived once."""
    folder = tmp_path_factory.getbasetemp() / "ocr-home"
    shutil.rmtree(folder / "py-cache", ignore_errors=True)
    monkeypatch.setenv("MARKITAI_HOME", str(folder))
    return folder
