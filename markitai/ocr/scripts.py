"""What writing systems ask of OCR: noticing one that is not covered, and right-to-left order."""

import re
from collections.abc import Sequence

from markitai.ocr.detect import Strip
from markitai.ocr.recognize import Transcript

# Cyrillic read as Latin looks like "BHecTH" or "6bI3a": capitals and digits in the middle of words.
_MISREAD_WORD = re.compile(
    r"[a-z][A-Z]|[A-Z]{2}[a-z]|[a-z][036][a-zA-Z]|[A-Za-z][α-ωΓ-Ω]|[α-ωΓ-Ω][A-Za-z]"
)
_SURELY_TEXT = 0.7  # below this are woven patterns and fences
_CLEARLY_PRINT = 0.85
_WORD = re.compile(r"[^\W_]{3,}")
# Greek and Vietnamese lose their accented letters, and the rest is read with confidence. Each has
# a sign that shows in what is left, and a letter that a recogniser for it must have.
_PARTLY_COVERED = (
    (re.compile("[α-ω]{3}"), "ά"),
    (re.compile(r"[ươ]|\bđ(?:ng|c|n|i|[âôêă])|\b(?:hng|nhng|dng|tng|cng)\b"), "ạ"),
)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-z\d](?:[A-Za-z\d]|[ .,:/@_-]+(?=[A-Za-z])|[.,:/-](?=\d))*")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")


def is_doubtful(transcripts: Sequence[tuple[Strip, Transcript]], alphabet: list[str]) -> bool:
    """Whether a line of print is lost, or a good share of the long lines is misread."""
    lost = [strip.length for strip, transcript in transcripts if is_lost(strip, transcript)]
    everything = sum(strip.length for strip, _ in transcripts)
    if lost and (max(lost) > 6 or sum(lost) > everything / 3):
        return True
    long = [
        (strip.length, transcript)
        for strip, transcript in transcripts
        if strip.length >= 4 and strip.likelihood > _SURELY_TEXT
    ]
    text = " ".join(transcript.text for _, transcript in long)
    for sign, letter in _PARTLY_COVERED:
        if len(sign.findall(text)) > max(1, len(text) / 200) and letter not in alphabet:
            return True
    misread = sum(length for length, transcript in long if _is_misread(length, transcript))
    return misread >= max(6, 0.25 * sum(length for length, _ in long))


def is_lost(strip: Strip, transcript: Transcript) -> bool:
    """Of a script that it lacks, a recogniser gives the punctuation, and is sure of that."""
    is_print = strip.likelihood > _CLEARLY_PRINT and strip.length > 2
    return is_print and len(transcript.text.replace(" ", "")) < 0.25 * strip.length


def _is_misread(length: float, transcript: Transcript) -> bool:
    if transcript.confidence < 0.7 or len(transcript.text) < 0.5 * length:
        return True
    words = _WORD.findall(transcript.text)
    odd = sum(bool(_MISREAD_WORD.search(word)) for word in words)
    return transcript.confidence < 0.95 and odd > 0.4 * len(words)


def logical_order(text: str) -> str:
    """A recogniser reads from the left, but Arabic is stored as it is spoken."""
    if not _RIGHT_TO_LEFT.search(text):
        return text
    turned = _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], text)
    return turned[::-1].translate(_MIRRORED)
