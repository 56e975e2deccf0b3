"""The marked lines by which the answering model does something other than answer."""

import re
from dataclasses import dataclass

MOST_QUERIES = 4
_LONGEST_QUERY = 300
# Models escape the underscore as Markdown, and put a marker in bold or in a list.
_NO_ANSWER = re.compile(r"NO\\?_ANSWER")
_DIRECTIVE = re.compile(
    r"(?P<code>^[ \t]*```(?s:.*?)(?:^[ \t]*```|\Z))"
    r"|(?:^[-* \t]{0,6}|\*{0,2}\b)(?P<marker>NOT\\?_COVERED|SEARCH\\?_FOR|ASK\\?_BACK|USE\\?_TOOL)"
    r"\**:\**(?P<rest>.*)",
    re.M,
)


@dataclass(frozen=True)
class Draft:
    """A model's reply, taken apart."""

    answer: str
    declines: bool
    not_covered: tuple[str, ...]
    queries: tuple[str, ...]
    question_back: str | None
    tool: str | None


def read_draft(text: str) -> Draft:
    marked: dict[str, list[str]] = {}

    def take(found: re.Match[str]) -> str:
        if found["marker"] and (rest := found["rest"].strip()):
            marked.setdefault(found["marker"].replace("\\", ""), []).append(rest)
        return found["code"] or ""

    answer = _DIRECTIVE.sub(take, text)
    queries = (each.strip('"')[:_LONGEST_QUERY] for each in marked.get("SEARCH_FOR", ()))
    return Draft(
        answer=answer,
        declines=bool(_NO_ANSWER.search(text)),
        not_covered=tuple(marked.get("NOT_COVERED", ())),
        queries=tuple(filter(None, queries))[:MOST_QUERIES],
        question_back=next(iter(marked.get("ASK_BACK", ())), None),
        tool=next(
            (each.replace("\\", "").strip("`.") for each in marked.get("USE_TOOL", ())), None
        ),
    )
