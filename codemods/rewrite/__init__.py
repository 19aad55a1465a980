"""Turns edits into splices of text. Every byte outside a splice stays as it was."""
