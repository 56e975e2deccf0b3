"""Handing a conversation to staff, and carrying their replies back."""
