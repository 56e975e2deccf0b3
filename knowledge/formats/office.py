"""The checks that DOCX and XLSX files share, both being zip archives."""

from io import BytesIO
from zipfile import ZipFile

from knowledge.formats.parsed import UnreadableError

MAX_UNPACKED_MEGABYTES = 200
# Office wraps a password-protected file in the container that its old formats used.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def checked_archive(content: bytes) -> BytesIO:
    if content.startswith(COMPOUND_FILE):
        raise UnreadableError(
            "It is encrypted, or in an old Office format. Save a copy as DOCX or XLSX "
            "without a password."
        )
    with ZipFile(BytesIO(content)) as archive:
        # The declared sizes can be trusted: zipfile reads no further than them.
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_MEGABYTES * 1_000_000:
        raise UnreadableError(
            f"It unpacks to more than {MAX_UNPACKED_MEGABYTES} MB. Split it into smaller files."
        )
    return BytesIO(content)
