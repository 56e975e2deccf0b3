"""The kinds of source that Footnote has."""

from collections.abc import Mapping

from db.engine.database import Database
from knowledge.sources.address import UPLOAD
from knowledge.sources.folder import Folder
from knowledge.sources.listing import SourceKind
from knowledge.sources.repository import Repository
from knowledge.sources.site import Site, WidenSource
from knowledge.sources.upload import Uploads


def source_kinds(
    database: Database, widen: WidenSource, connectors: Mapping[str, SourceKind]
) -> dict[str, SourceKind]:
    """By the name that `SourceAddress.kind` gives."""
    return {
        "folder": Folder(),
        "git": Repository(),
        "site": Site(widen),
        UPLOAD: Uploads(database),
        **connectors,
    }
