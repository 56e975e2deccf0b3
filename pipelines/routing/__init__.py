"""Decides locally, with no model call, what kind of message this is."""
