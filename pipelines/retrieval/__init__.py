"""Retrieve, rerank, grade and, where that falls short, rewrite and try again."""
