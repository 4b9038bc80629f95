"""A `Document` as Markdown, JSON or chunks, and those as files."""
