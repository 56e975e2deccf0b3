"""Markdown is the one form that every document takes inside Footnote."""
