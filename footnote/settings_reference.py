"""The settings described from their own declarations, for `footnote init` and for the manual."""

import json
import textwrap
from collections.abc import Iterator
from typing import get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from footnote.settings import Settings


def commented_config() -> str:
    """A footnote.toml that changes nothing until a line is uncommented."""
    lines = ["# Footnote's settings, at their defaults. Tokens and keys belong in .env."]
    for header, group in _groups(Settings):
        # The header of an inner table declares something: a channel, a plugin or a server.
        lines += ["", *_comment(group.__doc__), f"# {header}" if "." in header else header]
        for name, field in _plain_fields(group):
            lines += ["", *_comment(field.description), f"# {name} = {_default(field) or '...'}"]
    return "\n".join(lines) + "\n"


def commented_env() -> str:
    lines = ["# Secrets. Keep this file out of version control."]
    for _, field in _plain_fields(Settings):
        if field.alias:
            lines += ["", *_comment(field.description), f"# {field.alias}="]
    return "\n".join(lines) + "\n"


def markdown_reference() -> str:
    lines = ["## Variables", "", "| Variable | Meaning |", "| --- | --- |"]
    for name, field in _plain_fields(Settings):
        variable = field.alias or f"FOOTNOTE_{name.upper()}"
        lines.append(f"| `{variable}` | {_one_line(field.description)} |")
    for header, group in _groups(Settings):
        lines += ["", f"## `{header}`", "", _one_line(group.__doc__), ""]
        lines += ["| Setting | Default | Meaning |", "| --- | --- | --- |"]
        for name, field in _plain_fields(group):
            default = f"`{_default(field)}`" if _default(field) else ""
            lines.append(f"| `{name}` | {default} | {_one_line(field.description)} |")
    return "\n".join(lines) + "\n"


def _groups(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, type[BaseModel]]]:
    """Each table's TOML header and its settings, outer ones first."""
    for name, field in model.model_fields.items():
        if group := _group_in(field.annotation):
            container = get_origin(field.annotation)
            table = f"{prefix}{name}.NAME" if container is dict else f"{prefix}{name}"
            yield f"[[{table}]]" if container in (list, tuple) else f"[{table}]", group
            yield from _groups(group, f"{table}.")


def _group_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_group_in, get_args(annotation))), None)


def _plain_fields(model: type[BaseModel]) -> list[tuple[str, FieldInfo]]:
    return [pair for pair in model.model_fields.items() if not _group_in(pair[1].annotation)]


def _default(field: FieldInfo) -> str:
    """As TOML, which writes these values as JSON does. Empty where there is none."""
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    value = sorted(value) if isinstance(value, frozenset) else value
    return "" if value is None else json.dumps(to_jsonable_python(value), ensure_ascii=False)


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def _comment(text: str | None) -> list[str]:
    return textwrap.wrap(_one_line(text), 96, initial_indent="## ", subsequent_indent="## ")
