"""Haystack components and pipelines that turn a question into a reply."""

import os

# Haystack reads this as it is imported, so there is no later place for it.
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
