"""Footnote's state: SQLAlchemy models and their queries, one module for each subject."""
