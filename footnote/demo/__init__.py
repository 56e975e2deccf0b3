"""Larkspur Devices, a made-up hardware maker to try Footnote on."""
