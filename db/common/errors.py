"""The error type that is shown to the operator without a traceback."""


class FootnoteError(Exception):
    """An error that the operator can fix. Its message is one line that says how."""


class ConflictError(FootnoteError):
    """Somebody else changed a thing after this person last saw it, so nothing was done."""
