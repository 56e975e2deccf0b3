"""Sources, parsing, sections, encoders and the index."""
