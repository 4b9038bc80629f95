"""Token counts without a tokeniser."""


def estimate_tokens(text: str) -> int:
    """About 4 ASCII characters a token, 2 for Cyrillic or Arabic, and 1 for Chinese or Japanese."""
    if text.isascii():
        return (len(text) + 3) // 4
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return (len(text) * 2 + extra_bytes * 3 + 7) // 8
