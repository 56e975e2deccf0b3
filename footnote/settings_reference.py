"""Generates the files of `footnote init` and docs/settings.md from the settings classes."""

import json
import textwrap
from collections.abc import Iterator
from typing import get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from footnote.settings import Settings

_INTRODUCTION = """\
# The settings that most people change. docs/settings.md lists all of them.
# To use a line, remove its "# ". Ids and addresses are examples, and other values are defaults.
# Tokens and keys belong in .env. The dashboard can set staff and channels too, unless they are
# set here."""
_SHADOW_EXAMPLE = "One channel, by its id, in shadow mode. That needs a staff_channel."
_DEFAULT = object()
# What `footnote init` writes: by table, each setting with an example value or its default.
_COMMON_SETTINGS: dict[str, dict[str, object]] = {
    "voice": dict.fromkeys(("name", "scope", "tone", "private_topics"), _DEFAULT),
    "model": {"name": _DEFAULT, "base_url": "http://localhost:11434/v1"},
    "sync": {"schedule": _DEFAULT},
    "slack": {"staff": ["U0123456789"], "staff_channel": "C0123456789"},
    "slack.channels.C0987654321": {"mode": "shadow", "audiences": ["public"]},
    "discord": {
        "servers": ["111111111111111111"],
        "staff": ["222222222222222222"],
        "staff_channel": "333333333333333333",
    },
    "discord.channels.444444444444444444": {"mode": "shadow"},
    "limits": {"daily_model_calls": _DEFAULT},
    "web": {"host": _DEFAULT, "port": _DEFAULT, "url": "https://footnote.example.com"},
    "privacy": {"retention_days": _DEFAULT},
}


def commented_config(about: str = "") -> str:
    """A footnote.toml of the common settings, commented out. `about` sets `voice.scope`."""
    groups = dict(_groups(Settings))
    lines = [_INTRODUCTION]
    for table, values in _COMMON_SETTINGS.items():
        section, is_channel, _ = table.partition(".channels.")
        if is_channel:
            group = groups[f"[{section}.channels.NAME]"]
            lines += ["", *_comment(_SHADOW_EXAMPLE), f"# [{table}]"]
        else:
            group = groups[f"[{table}]"]
            lines += ["", f"[{table}]"]
        for name, example in values.items():
            field = group.model_fields[name]
            lines += _comment(field.description)
            if about and (table, name) == ("voice", "scope"):
                lines.append(f"{name} = {_toml(about)}")
            else:
                value = _default(field) if example is _DEFAULT else _toml(example)
                lines.append(f"# {name} = {value}")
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
    """A setting's default as TOML, or an empty string if it has none."""
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    value = sorted(value) if isinstance(value, frozenset) else value
    return "" if value is None else _toml(value)


def _toml(value: object) -> str:
    """TOML writes these values as JSON does, except that it also escapes the DEL character."""
    return json.dumps(to_jsonable_python(value), ensure_ascii=False).replace("\x7f", "\\u007f")


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def _comment(text: str | None) -> list[str]:
    return textwrap.wrap(_one_line(text), 96, initial_indent="## ", subsequent_indent="## ")
