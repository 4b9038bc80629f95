"""Which recogniser reads which language."""

from markitai.errors import MarkitaiError, nearest

BUILT_IN = "built-in"

# The other keys are the names under which RapidOCR publishes PP-OCRv5 recognisers. Each of those
# reads English too.
_NAMES = {
    BUILT_IN: """
        auto latin en eng english zh ch chi zho cht chinese ja jp jpn japan japanese
        af az bs ca cs cy da de es et eu fi fr ga gl hr hu id is it ku la lb lt lv mi ms mt nb nl nn
        no oc pl pt qu rm ro sk sl sq sv sw tl tr uz vi deu ger fra fre spa ita por nld pol tur swe
        czech danish dutch finnish french german hungarian indonesian italian norwegian polish
        portuguese romanian spanish swedish turkish vietnamese
    """,
    "eslav": "eslav ru rus russian uk ukr ukrainian be belarusian",
    "cyrillic": "cyrillic bg bul bulgarian sr serbian mk macedonian mn mongolian kk kazakh ky tg",
    "korean": "korean ko kor hangul",
    "arabic": "arabic ar ara fa fas persian farsi ur urdu ug uyghur ps pashto",
    "th": "th tha thai",
    "el": "el ell greek",
    "devanagari": "devanagari hi hin hindi mr marathi ne nepali sa sanskrit",
    "ta": "ta tam tamil",
    "te": "te tel telugu",
}
_SCRIPTS = {name: script for script, names in _NAMES.items() for name in names.split()}

OTHER_SCRIPTS = "ru, cyrillic, ko, ar, th, el, hi, ta or te"


def script_of(language: str) -> str:
    """The recogniser for a code or name such as "ru", "zh-Hant", "Korean" or "eng+rus"."""
    parts = language.strip().lower().replace("_", "-").replace(",", "+").split("+")
    scripts = set()
    for part in map(str.strip, parts):
        name = "latin" if part.endswith(("-latn", "-latin")) else part.partition("-")[0]
        if name not in _SCRIPTS:
            raise MarkitaiError(
                "INVALID_ARGUMENT",
                f'OCR has no recogniser for the language "{part}".',
                "Latin, Chinese and Japanese text needs no setting. For other scripts pass "
                f"`ocr_lang: ...` with {OTHER_SCRIPTS}. {nearest(name, _SCRIPTS)}".rstrip(),
            )
        scripts.add(_SCRIPTS[name])
    others = scripts - {BUILT_IN}
    if len(others) > 1:
        raise MarkitaiError(
            "INVALID_ARGUMENT",
            f'"{language}" needs more than one recogniser, and OCR uses one at a time.',
            "Pass `ocr_lang: ...` with the document's main language.",
        )
    return others.pop() if others else BUILT_IN
