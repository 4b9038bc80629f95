"""Everything that steers one conversion. Sections and fields are named as in the configuration.

Named tuples rather than dataclasses: they are immutable and cost a tenth of the start-up time.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from markitai.errors import Caller
from markitai.limits import Limits

type Profile = Literal["rag", "obsidian", "okf"]
type Strategy = Literal["auto", "static", "playwright"]


class OutputOptions(NamedTuple):
    dir: str | None = None  # output folder when none is given
    on_conflict: Literal["rename", "overwrite", "skip"] = "rename"  # when the name is taken
    profile: Profile | None = None  # shapes the output for one use
    format: Literal["markdown", "json"] = "markdown"  # json gives the document as data
    page_markers: bool = False  # a comment where each page or slide starts
    text_only: bool = False  # leave pictures out
    wikilinks: bool = False  # ![[embeds]] under the obsidian profile
    allow_symlinks: bool = False  # folder walks follow links that lead out of the folder
    report: bool | None = None  # write a report; null means for batches only
    chunk_tokens: int = 512  # size of a chunk under the rag profile


class RouterOptions(NamedTuple):
    num_retries: int = 2  # further tries after a failed request
    timeout: float = 120  # seconds for one request
    fallbacks: Sequence[Mapping[str, Any]] = ()  # litellm's model group fallbacks
    routing_strategy: str = "simple-shuffle"  # litellm's routing strategy


class LlmOptions(NamedTuple):
    enabled: bool = False  # repair the text with a model, and add a description and tags
    model_list: Sequence[Mapping[str, Any]] = ()  # litellm deployments
    on_failure: Literal["fallback", "fail"] = "fallback"  # when enhancement fails
    keep_base: bool = False  # also write the Markdown from before enhancement
    pure: bool = False  # no frontmatter
    concurrency: int = 10  # model requests at once
    max_requests_per_document: int = 50  # 0 is no cap
    max_cost_per_document_usd: float = 0  # 0 is no cap
    max_vision_pages_per_document: int = 0  # 0 is no cap
    router_settings: RouterOptions = RouterOptions()


class ImageFilter(NamedTuple):
    min_width: int = 50  # narrower pictures are left out
    min_height: int = 50  # lower pictures are left out
    min_area: int = 5000  # pictures with fewer pixels are left out
    deduplicate: bool = True  # equal pictures share one file; always so, as content names a file


class ImageOptions(NamedTuple):
    alt_enabled: bool = False  # a model writes alt text
    desc_enabled: bool = False  # a model writes images.json
    compress: bool = True  # shrink pictures above the maximum size
    format: Literal["jpeg", "png", "webp"] = "jpeg"  # for pictures that must be re-encoded
    quality: int = 75  # for re-encoded pictures
    max_width: int = 1920  # pixels
    max_height: int = 99999  # pixels
    filter: ImageFilter = ImageFilter()


class OcrOptions(NamedTuple):
    enabled: bool = False  # read text from scans and pictures
    lang: str = "en"  # a language or script, which picks the recogniser
    per_page_routing: bool = True  # false reads every PDF page from its pixels
    model_dir: str | None = None  # a folder of recognisers to use instead of downloading
    model_url: str | None = None  # a mirror to download recognisers from


class ScreenshotOptions(NamedTuple):
    enabled: bool = False  # write page images
    screenshot_only: bool = False  # write page images and no text
    viewport_width: int = 1920  # browser window, pixels
    viewport_height: int = 1080  # browser window, pixels
    quality: int = 75  # JPEG quality
    max_height: int = 10000  # of a web page's image, pixels
    tile_height: int = 2000  # a vision model gets tall images in slices of this height


class BatchOptions(NamedTuple):
    concurrency: int = 10  # items at once
    url_concurrency: int = 5  # requests at once to one host
    scan_max_depth: int = 5  # folder levels below the input
    scan_max_files: int = 10000  # a larger folder is refused; 0 is no cap


class CacheOptions(NamedTuple):
    enabled: bool = True  # false neither reads nor writes any cache
    no_cache: bool = False  # skip reads but still write
    no_cache_patterns: Sequence[str] = ()  # globs of sources that skip reads
    fetch_ttl_seconds: int = 86400  # the longest that a page is reused without asking the server
    max_size_bytes: int = 536870912  # for each cache
    global_dir: str | None = None  # where caches live; null is the home folder


class BrowserOptions(NamedTuple):
    timeout: int = 30000  # milliseconds for a page
    wait_for: Literal["domcontentloaded", "load", "networkidle"] = "domcontentloaded"  # first wait
    extra_wait_ms: int = 3000  # the longest wait for content to settle
    wait_for_selector: str | None = None  # a CSS selector to wait for
    cookies: Sequence[Mapping[str, Any]] | None = None  # each with name, value and domain or url
    extra_http_headers: Mapping[str, str] | None = None  # sent only to the host asked for
    user_agent: str | None = None  # for HTTP and the browser


class FetchOptions(NamedTuple):
    strategy: Strategy = "auto"  # auto uses the browser when a page needs scripts
    domain_profiles: Mapping[str, Mapping[str, Any]] = {}  # settings by host
    playwright: BrowserOptions = BrowserOptions()


class SecurityOptions(NamedTuple):
    pdf_sanitize: Literal["warn", "remove", "off"] = "warn"  # only off keeps hidden PDF text
    roots: Sequence[str] = ()  # the server reads and writes only inside these folders
    allow_private_urls: bool | None = None  # null: yes, except over the HTTP transport


class MarkitdownOptions(NamedTuple):
    plugins: bool = False  # let installed MarkItDown plugins read formats that have no reader here


class Options(NamedTuple):
    output: OutputOptions = OutputOptions()
    llm: LlmOptions = LlmOptions()
    image: ImageOptions = ImageOptions()
    ocr: OcrOptions = OcrOptions()
    screenshot: ScreenshotOptions = ScreenshotOptions()
    batch: BatchOptions = BatchOptions()
    cache: CacheOptions = CacheOptions()
    fetch: FetchOptions = FetchOptions()
    security: SecurityOptions = SecurityOptions()
    markitdown: MarkitdownOptions = MarkitdownOptions()
    limits: Limits = Limits()
    presets: Mapping[str, Mapping[str, bool]] = {}  # name to llm, ocr, alt, desc and screenshot

    # Given with a call, never in a configuration file.
    pages: str | None = None  # such as "1-5,9"
    sheets: Sequence[str] = ()
    password: str | None = None
    encoding: str | None = None
    accurate: bool = False
    whole_page: bool = False

    # Filled in by `config`.
    caller: Caller = "python"
    home: Path = Path()
    config_file: Path | None = None
    env: Mapping[str, str] = {}  # what .env files add; read it through `variable`

    def variable(self, name: str) -> str | None:
        import os

        return os.environ.get(name) or self.env.get(name)

    @property
    def cache_dir(self) -> Path:
        """Our caches' folder. The home folder is shared with markitai 2.x, hence the name."""
        base = Path(self.cache.global_dir).expanduser() if self.cache.global_dir else self.home
        return base / "py-cache"

    def fingerprint(self) -> str:
        """Differs between any two sets of options that could give different Markdown."""
        llm = self.llm
        models = [entry.get("litellm_params", {}).get("model") for entry in llm.model_list]
        return repr(
            (
                self.output._replace(dir=None, on_conflict="rename", report=None),
                (llm.keep_base, models, self.variable("MODEL")) if llm.enabled else None,
                (llm.pure, self.image, self.ocr[:3], self.screenshot, self.markitdown),
                (self.security.pdf_sanitize, self.pages, tuple(self.sheets)),
                (self.encoding, self.accurate, self.whole_page),
            )
        )

    def __repr__(self) -> str:
        return "Options(...)"  # it holds passwords and keys

    def __reduce__(self) -> tuple[Any, ...]:
        """Options go to a worker with every call, and most sections are at their defaults."""
        fields = zip(self._fields, self, self._field_defaults.values(), strict=True)
        return _options_from, ({name: value for name, value, usual in fields if value != usual},)


def _options_from(fields: dict[str, Any]) -> Options:
    return Options(**fields)
