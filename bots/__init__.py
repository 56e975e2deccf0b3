"""Thin Slack, Discord and terminal adapters, and the delivery logic that they share."""
