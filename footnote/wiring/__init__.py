"""Builds each layer from the settings."""
