"""Word, PowerPoint and Excel files in the Office Open XML format (ECMA-376)."""
