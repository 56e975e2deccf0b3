"""Answers learned from staff: keeping them, and knowing their questions in other words."""
