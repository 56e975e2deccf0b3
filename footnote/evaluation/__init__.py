"""Quality on labelled questions."""
