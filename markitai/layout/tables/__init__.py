"""Finds the tables of a page: ruled, partly ruled or only aligned."""

from markitai.layout.page import FoundTable, Page
from markitai.layout.tables.finder import Finder
from markitai.layout.tables.joining import join_across_pages

__all__ = ["find_tables", "join_across_pages"]


def find_tables(page: Page) -> list[FoundTable]:
    """The page's tables, from the top."""
    finder = Finder(page)
    finder.search()
    return finder.tables()
