"""Resource caps, set under `limits` in the configuration."""

from typing import NamedTuple


class Limits(NamedTuple):
    max_file_bytes: int = 2 << 30  # most formats are parsed in memory
    max_download_bytes: int = 500 << 20  # ends an endless reply
    max_unpacked_bytes: int = 4 << 30  # archive bombs
    max_archive_depth: int = 3  # archives and attachments inside each other
    max_element_depth: int = 512  # readers recurse
    max_pixels: int = 250_000_000  # decompression bombs
    fetch_stall_seconds: float = 50  # desktop clients end a call at about 60 s
    worker_stall_seconds: float = 300  # a parser that hangs
