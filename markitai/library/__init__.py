"""Stored conversions, and reading them in parts: outline, sections, pages and search."""
