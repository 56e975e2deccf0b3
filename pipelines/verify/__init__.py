"""Checks what a model wrote against what it was given, sentence by sentence."""
