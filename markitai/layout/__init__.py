"""Positioned text and rules become blocks. Serves PDF and OCR alike."""
