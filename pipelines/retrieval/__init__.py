"""The search, as one pipeline that calls no language model. Start at `pipeline.py`."""
