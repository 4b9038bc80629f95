"""Where the networks are: inside the rapidocr package, in a user's folder, or downloaded."""

import hashlib
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from markitai.context import Context
from markitai.errors import MarkitaiError, limit_exceeded
from markitai.ocr.languages import BUILT_IN
from markitai.options import Options
from markitai.storage import draft, private_dir

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNIZER = "PP-OCRv6_rec_small.onnx"


class Release(NamedTuple):
    url: str
    sha256: str


def models_dir(options: Options) -> Path:
    return options.home / "py-ocr-models"


def packaged(name: str) -> Path:
    """A file of the rapidocr package, which is never imported: that takes over a second."""
    spec = find_spec("rapidocr")
    path = Path(spec.origin).parent / name if spec and spec.origin else None
    if not path or not path.is_file():
        raise MarkitaiError(
            "MISSING_COMPONENT",
            f"OCR needs {name} from the rapidocr package, which is missing.",
            "Install markitai again, then run `markitai doctor`.",
        )
    return path


def file_name(script: str) -> str:
    return f"{script}_PP-OCRv5_rec_mobile.onnx"


def find_recognizer(script: str, options: Options) -> Path | None:
    if script == BUILT_IN:
        return packaged(f"models/{RECOGNIZER}")
    folder = options.ocr.model_dir
    path = (Path(folder).expanduser() if folder else models_dir(options)) / file_name(script)
    return path if path.is_file() else None


def obtain_recognizer(script: str, context: Context) -> Path:
    options = context.options
    if path := find_recognizer(script, options):
        return path
    name = file_name(script)
    release = published_release(script)
    if options.ocr.model_dir:
        raise MarkitaiError(
            "MISSING_COMPONENT",
            f"{options.ocr.model_dir} (ocr.model_dir) has no {name}.",
            f"Save {release.url} there, or unset ocr.model_dir to have it downloaded.",
        )
    if options.ocr.model_url:
        release = release._replace(url=f"{options.ocr.model_url.rstrip('/')}/{name}")
    path = private_dir(models_dir(options)) / name
    _download(release, path, context)
    return path


@cache
def published_release(script: str) -> Release:
    import yaml

    catalog = yaml.safe_load(packaged("default_models.yaml").read_bytes())
    entry = catalog["onnxruntime"]["PP-OCRv5"]["rec"][file_name(script).removesuffix(".onnx")]
    return Release(entry["model_dir"], entry["SHA256"])


def _download(release: Release, path: Path, context: Context) -> None:
    import httpx2

    limits = context.options.limits
    digest = hashlib.sha256()
    with draft(path.parent) as (temporary, stream):
        try:
            with httpx2.stream(
                "GET", release.url, follow_redirects=True, timeout=limits.fetch_stall_seconds
            ) as response:
                if not response.is_success:
                    raise _not_downloaded(path, f"HTTP {response.status_code}")
                for chunk in response.iter_bytes():
                    digest.update(chunk)
                    stream.write(chunk)
                    context.tick()
                    if stream.tell() > limits.max_download_bytes:
                        what = f"The download of {path.name} is too large"
                        raise limit_exceeded(what, "max_download_bytes", limits.max_download_bytes)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _not_downloaded(path, str(error) or type(error).__name__) from error
        if digest.hexdigest() != release.sha256:
            raise _not_downloaded(path, "its checksum is not the published one")
        stream.close()
        os.replace(temporary, path)


def _not_downloaded(path: Path, reason: str) -> MarkitaiError:
    return MarkitaiError(
        "NETWORK_ERROR",
        f"The recogniser {path.name} could not be downloaded: {reason}.",
        "Run `markitai doctor --fix` when online, set ocr.model_url to a mirror, "
        "or set ocr.model_dir to a folder that holds the file.",
    )
