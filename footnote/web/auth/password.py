"""The dashboard's shared password, and the limit on wrong guesses."""

import logging
import math
import os
import secrets
from datetime import timedelta

from sqlalchemy.orm import Session

from db.common.errors import FootnoteError
from db.dashboard.audit import wrong_passwords
from db.engine.base import now
from footnote.home import PASSWORD_FILE
from footnote.settings import Settings

log = logging.getLogger(__name__)

GUESSES = 5
GUESS_WINDOW = timedelta(minutes=5)
# Guesses spread over many addresses meet this limit instead.
_GUESSES_IN_ALL = 100


def dashboard_password(settings: Settings) -> str:
    """The configured password, or one that is generated once. The log gives only its path."""
    if settings.web.password:
        return settings.web.password.get_secret_value()
    file = settings.home / PASSWORD_FILE
    try:
        with open(file, "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.seek(0)
            if not (password := stream.read().strip()):
                password = secrets.token_urlsafe(15)
                stream.write(f"{password}\n")
    except OSError as error:
        raise FootnoteError(
            f"Cannot use {file} ({error.strerror}). Set FOOTNOTE_WEB__PASSWORD."
        ) from error
    log.info("The dashboard's password is in %s. Or set FOOTNOTE_WEB__PASSWORD.", file)
    return password


def seconds_to_wait(session: Session, address: str) -> int:
    """Until this address may try a password. The audit log counts the guesses of every replica."""
    horizon = now() - GUESS_WINDOW
    recent = wrong_passwords(session, horizon)
    own = [each for each in recent if each.address == address]
    for guesses, limit in ((own, GUESSES), (recent, _GUESSES_IN_ALL)):
        if len(guesses) >= limit:
            return math.ceil((guesses[0].at - horizon).total_seconds())
    return 0
