"""Finds the tables of a page: ruled, partly ruled or only aligned."""

from collections.abc import Sequence

from markitai.layout.page import Box, FoundTable, Page
from markitai.layout.tables.finder import Finder
from markitai.layout.tables.joining import join_across_pages
from markitai.layout.tables.proposals import Proposal

__all__ = ["Proposal", "find_tables", "join_across_pages"]


def find_tables(
    page: Page, *, proposed: Sequence[Proposal] = (), pictures: Sequence[Box] = ()
) -> list[FoundTable]:
    """The page's tables, from the top.

    A layout model may have `proposed` some regions as tables and others as `pictures`.
    """
    return Finder(page, proposed, pictures).search()
