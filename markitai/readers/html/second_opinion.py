"""Trafilatura's view of a page. It is slow, but depends on no language's words."""

import re
import warnings

import numpy as np

from markitai.readers.html.features import Array

_NOT_WORD = re.compile(r"\W+")
_PROBE = 60  # characters of a segment to look for
_LARGEST_PAGE = 2 << 20  # bytes


def votes(html: bytes, texts: list[str]) -> Array | None:
    """For each segment, whether trafilatura takes it for content. None if it finds nothing."""
    if len(html) > _LARGEST_PAGE:
        return None
    with warnings.catch_warnings(action="ignore"):  # it warns of download features we do not use
        from trafilatura import extract

    chosen = extract(html.decode(errors="replace"), fast=True, include_comments=False)
    if not chosen:
        return None
    lines = {_NOT_WORD.sub("", line) for line in chosen.splitlines()}
    whole = _NOT_WORD.sub("", chosen)
    probes = (_NOT_WORD.sub("", text) for text in texts)
    return np.array([p in lines or (len(p) > 20 and p[:_PROBE] in whole) for p in probes])
