"""Documents, web pages and pictures as Markdown."""
