"""Links to places in the same document become links to the headings there."""


def place_link(page: int, top: float) -> str:
    return f"#{page}:{top:.0f}"
