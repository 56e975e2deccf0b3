import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipelines.messages import Citation
from pipelines.verify.claims import Claim
from pipelines.verify.draft import Statement, statements
from pipelines.verify.evidence import Evidence
from pipelines.verify.support import objection

_SOURCE_TALK = re.compile(
    r"^(?:according to|based on|as per|from) (?:the )?(?:provided |given |available )?"
    r"(?:context|sources?|documents?|documentation|information)(?: provided| given| above)?, (\w)",
    re.I,
)
_LEAST_SURVIVING = 0.5


@dataclass(frozen=True)
class Verified:
    text: str
    sources: tuple[Citation, ...]
    removed: list[dict[str, str]]
    is_enough: bool
    """Whether enough has survived to stand as an answer."""


@dataclass(frozen=True)
class _Ruling:
    supporters: tuple[Evidence, ...] = ()
    objection: str | None = None


class Verifier:
    """Keeps the statements of a draft that the evidence, numbered from 1, supports."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self._evidence = evidence
        self._sources = "\n".join(each.text for each in evidence)
        self._context = frozenset[str]().union(*(each.terms for each in evidence))
        self._rulings: dict[Statement, _Ruling] = {}

    def verify(self, draft: str, *, finished: bool = True) -> Verified:
        """Until a draft is finished, its last statement may still grow, and is held back."""
        found = [_without_source_talk(each) for each in statements(draft, self._sources)]
        sources: dict[Evidence, Citation] = {}
        removed: list[dict[str, str]] = []
        text = orphaned_lead = ""
        claims = supported = 0
        is_torn = False
        for statement in found if finished else found[:-1]:
            if statement not in self._rulings:
                self._rulings[statement] = self._rule_on(statement)
            ruling = self._rulings[statement]
            claims += bool(ruling.supporters or ruling.objection)
            if ruling.objection:
                removed.append({"text": statement.text, "reason": ruling.objection})
                is_torn |= statement.is_part_of_a_whole
                orphaned_lead = statement.lead if "\n" in statement.lead else orphaned_lead
                continue
            supported += bool(ruling.supporters)
            # A sentence that outlives the first of its line takes over that line's start.
            text += statement.lead if "\n" in statement.lead else orphaned_lead or statement.lead
            text += _marked(statement, _cite(statement, ruling.supporters, sources))
            orphaned_lead = ""
        is_enough = supported >= max(_LEAST_SURVIVING * claims, 1) and not is_torn
        return Verified(text.strip(), tuple(sources.values()), removed, is_enough)

    def _rule_on(self, statement: Statement) -> _Ruling:
        def fault(evidence: Sequence[Evidence]) -> str | None:
            return objection(statement, evidence, self._context)

        claimed = Claim.of(statement.text).terms
        if (statement.is_label or not claimed) and not fault([]):
            return _Ruling()
        cited = [each for at, each in enumerate(self._evidence, 1) if at in statement.cited]
        # A wrong or missing citation is mended where another source does say so.
        by_fit = sorted(self._evidence, key=lambda each: -len(claimed & each.terms))
        tools = [each for each in self._evidence if not each.passage]
        for candidates in filter(None, (cited, *([each] for each in by_fit), cited + tools)):
            if not fault(candidates):
                # A citation that has no part in the support is dropped.
                enough_alone = [each for each in candidates if not fault([each])]
                return _Ruling(tuple(enough_alone or candidates))
        return _Ruling(objection=fault(cited or by_fit[:1]))


def _cite(
    statement: Statement, supporters: Sequence[Evidence], sources: dict[Evidence, Citation]
) -> list[int]:
    """The statement's numbers in the list of sources, which grows in the order of first use."""
    for each in supporters:
        if each.passage and each not in sources:
            quote = each.closest_line(" ".join(statement.quotes) or statement.text)
            sources[each] = Citation(each.passage.document, each.heading, each.passage.url, quote)
    return [number for number, each in enumerate(sources, 1) if each in supporters]


def _marked(statement: Statement, numbers: list[int]) -> str:
    text = statement.text
    if not numbers or statement.is_label or text.endswith(":"):
        return text
    marks = "".join(f"[{number}]" for number in numbers)
    if statement.is_code:
        return f"{text}\n{marks}"
    if text.startswith("|"):
        return f"{text.removesuffix('|').rstrip()} {marks} |"
    return f"{text[:-1]} {marks}{text[-1]}" if text[-1] in ".!。" else f"{text} {marks}"


def _without_source_talk(statement: Statement) -> Statement:
    return replace(statement, text=_SOURCE_TALK.sub(lambda talk: talk[1].upper(), statement.text))
