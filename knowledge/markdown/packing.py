"""Fits blocks into a size budget, cutting as little as it can."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent

from knowledge.markdown.blocks import Block, blocks
from knowledge.markdown.sentences import sentences

_MARKER = re.compile(r"\s*(?:[-+*]|\d+[.)])\s?")
_DEEPEST_LIST = 3


def pack(content: Iterable[Block], budget: int, depth: int = 0) -> list[str]:
    """Markdown pieces of at most `budget` characters. A block that fits is never cut."""
    pieces: list[str] = []
    lead = ""  # The last piece, if it announces what follows.
    longest_lead = budget // 4
    for block in content:
        cut = [block.text] if len(block.text) <= budget else _cut(block, lead, budget, depth)
        led = cut[0] if cut[0].startswith(f"{lead}\n\n") else f"{lead}\n\n{cut[0]}"
        if lead and len(led) <= (longest_lead if block.leads_in else budget):
            pieces.pop()
            cut[0] = led
        pieces.extend(cut)
        lead = cut[0] if block.leads_in and len(block.text) <= longest_lead else ""
    return list(_merge(pieces, "\n\n", budget))


def _cut(block: Block, lead: str, budget: int, depth: int) -> list[str]:
    head = f"{lead}\n" if lead and block.kind == "list" else block.head
    frame = sum(len(edge) + 1 for edge in (head, block.tail) if edge)
    if not block.units or frame > budget * 3 // 4:
        return _cut_prose(block.text, budget)
    room = budget - frame
    units: list[str] = []
    for unit in block.units:
        if len(unit) <= room:
            units.append(unit)
        elif block.kind == "list" and depth < _DEEPEST_LIST:
            units.extend(_cut_item(unit, room, depth))
        else:
            units.extend(_cut_prose(unit, room))
    bodies = _merge(units, "\n", room)
    return ["\n".join(filter(None, (head, body, block.tail))) for body in bodies]


def _cut_item(item: str, budget: int, depth: int) -> list[str]:
    """An item may hold lists, tables and code of its own, which deserve the same care."""
    marker = found[0] if (found := _MARKER.match(item)) else ""
    inner = dedent(" " * len(marker) + item[len(marker) :])
    first, *rest = pack(blocks(inner), max(budget - len(marker), 1), depth + 1) or [""]
    return [marker + first, *rest]


def _cut_prose(text: str, budget: int) -> list[str]:
    units: list[str] = []
    for sentence in sentences(text):
        fits = len(sentence) <= budget
        units.extend([sentence] if fits else re.findall(rf"\S{{1,{budget}}}|\s", sentence))
    return [piece.strip() for piece in _merge(units, "", budget)]


def _merge(units: Iterable[str], separator: str, budget: int) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for unit in units:
        if held and size + len(unit) > budget:
            yield separator.join(held)
            held, size = [], 0
        held.append(unit)
        size += len(unit) + len(separator)
    if held:
        yield separator.join(held)
