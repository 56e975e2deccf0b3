import re


def literal(text: str) -> str:
    """Markdown that reads as exactly this text."""
    return re.sub(r"([\\`*_~\[\]<>#|&])", r"\\\1", text)
