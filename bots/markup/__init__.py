"""Markdown, turned into the markup of a platform and cut to the size of its messages."""
