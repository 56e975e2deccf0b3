"""Answers with no model, by quoting the part of a section that answers."""
