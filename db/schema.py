from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import MetaData

import db
from db.base import Base


def full_metadata() -> MetaData:
    """Every table. A model registers itself only once its module is imported."""
    for module in iter_modules(db.__path__, prefix="db."):
        import_module(module.name)
    return Base.metadata
