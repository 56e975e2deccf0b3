"""A form that edits saved values, and that two admins may have open at once."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bots.platforms.base import IdKind, Platform
from db.common.errors import ConflictError, FootnoteError
from db.common.text import storable
from footnote.web.context import PageContext

SEEN = "seen"
MOST_IDS = 200
_FIELDS = TypeAdapter(dict[str, list[str]])


@dataclass(frozen=True)
class Field:
    """An input, or a group of checkboxes."""

    label: str
    saved: Collection[str]
    """Its text, or the chosen options. Empty if there is none."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The label of each value."""
    empty: str = "none"
    """What it means to have no value."""
    is_list: bool = False

    def describe(self) -> str:
        labels = sorted((self.options.get(each, each) for each in self.saved), key=str.casefold)
        return ", ".join(labels).replace("\n", "; ") or self.empty


@dataclass(frozen=True)
class SettingsForm:
    """The form carries the values that its admin was shown, which tell who has changed what."""

    context: PageContext
    fields: Mapping[str, Field]
    fixed: frozenset[str] = frozenset()
    is_new: bool = False
    """Nothing is saved yet, so nobody else can have changed it."""

    @cached_property
    def saved(self) -> dict[str, list[str]]:
        return {name: _tidied(each.saved) for name, each in self.fields.items()}

    @property
    def seen(self) -> str:
        """For the hidden input."""
        return json.dumps(self.saved)

    def values(self, name: str) -> list[str]:
        """What this admin entered where they changed something, and what is saved elsewhere."""
        if name in self.fixed or not self._is_sent:
            return self.saved[name]
        typed = _tidied(self.context.form.getall(name, []))
        shown = self._shown.get(name, [])
        if self.fields[name].is_list:
            ticked, unticked = set(typed).difference(shown), set(shown).difference(typed)
            return sorted(ticked.union(self.saved[name]) - unticked)
        return self.saved[name] if typed == shown else typed

    def value(self, name: str) -> str:
        return next(iter(self.values(name)), "")

    def chosen(self, name: str) -> list[str]:
        """The values, which must be among the options."""
        if set(self.values(name)).difference(self.fields[name].options):
            label = self.fields[name].label
            raise FootnoteError(f"One of your choices under “{label}” is no longer on offer.")
        return self.values(name)

    def text(self, name: str, longest: int) -> str:
        if len(self.value(name)) > longest and self.values(name) != self.saved[name]:
            label = self.fields[name].label
            raise FootnoteError(f"“{label}” takes up to {longest:,} characters. Shorten it.")
        return self.value(name)

    def changed_by_others(self) -> list[Field]:
        shown = self._shown if self._is_sent else self.saved
        return [each for name, each in self.fields.items() if shown.get(name) != self.saved[name]]

    def check_is_current(self, *, does_more: bool = False) -> None:
        """A form that would alter nothing is no conflict, unless it `does_more` than set fields."""
        alters = does_more or any(self.values(name) != self.saved[name] for name in self.fields)
        if alters and self.changed_by_others():
            raise ConflictError(
                "Somebody else changed this while you had it open, so nothing was saved. The form "
                "now has their changes and yours. Check it, and save again."
            )

    @property
    def _is_sent(self) -> bool:
        return SEEN in self.context.form

    @cached_property
    def _shown(self) -> dict[str, list[str]]:
        if self.is_new:
            return self.saved
        with suppress(ValidationError):
            return _FIELDS.validate_json(self.context.field(SEEN))
        return {}


def optional(value: str | None) -> list[str]:
    return [value] if value else []


def id_of(typed: str, kind: IdKind, platform: Platform[Any]) -> str:
    if found := platform.id_in(typed, kind):
        return found
    what = {"channel": "a channel", "staff": "a member", "group": "a group"}[kind]
    raise FootnoteError(
        f"“{typed.strip()[:80]}” is not the id of {what} on {platform.name.title()}. "
        f"{platform.where_ids_are[kind]}"
    )


def staff_of(
    form: SettingsForm, platform: Platform[Any], *, is_new_platform: bool = False
) -> list[str]:
    """Those who stay ticked, and those whose ids were typed under `new_staff`."""
    kept = set() if is_new_platform else set(form.values("staff")).intersection(form.saved["staff"])
    typed = re.findall(r"<[^<>]*>|[^\s,;]+", form.context.field("new_staff"))
    others = [*(each for each in form.values("staff") if each not in kept), *typed]
    if len(kept) + len(others) > MOST_IDS:
        raise FootnoteError(f"There can be up to {MOST_IDS} members of staff in one list.")
    return sorted(kept.union(id_of(each, "staff", platform) for each in others))


def summary(before: Mapping[str, Field], after: Mapping[str, Field]) -> str:
    """The changes for the audit log, which names things by id."""

    def listed(values: Collection[str], empty: str) -> str:
        return ", ".join(sorted(values)).replace("\n", ", ") or empty

    changes = [
        f"{name} from {listed(before[name].saved, new.empty)} to {listed(new.saved, new.empty)}"
        for name, new in after.items()
        if set(before[name].saved) != set(new.saved)
    ]
    return "; ".join(changes) or "no change"


def _tidied(values: Collection[str]) -> list[str]:
    lines = (storable(each).strip().splitlines() for each in values)
    return sorted({"\n".join(each) for each in lines if each})
