import re
from dataclasses import dataclass
from enum import StrEnum

from pipelines.actions.reading import rules
from pipelines.actions.reading.references import Reference, find_references
from pipelines.actions.reading.words import plain
from pipelines.actions.tools.calculator import is_arithmetic

MAX_CHARACTERS = 3000
CLAUSE_END = re.compile(
    r"(?<=[.?!;])\s+|\n|(?:,| - | and| but| also)\s+(?=(?:and |also )?"
    r"(?:how|what|where|when|why|is|are|has|does|do|can|could|will|please)(?:'?s)?\b)",
    re.IGNORECASE,
)
SUM = re.compile(
    r"(?:(?:hi|hey|please|can you|could you|tell me|quick|so|and),? )*"
    r"(?P<lead>(?:what(?:['’]?s| is)|how much is|cal\w{1,7}|compute|work out|solve|evaluate):? )?"
    r"(?P<sum>.+)",
    re.IGNORECASE,
)
NOT_A_SUM = re.compile(r"24 ?[/x] ?7|9/11|\d+([-/])\d+\1\d+|\d{3,}-\d{2,}|\d{3,4} ?x ?\d{3,4}")


class Intent(StrEnum):
    PERSON = "person"
    TICKET_STATUS = "ticket_status"
    COMPLAINT = "complaint"
    WARRANTY = "warranty"
    ORDER = "order"
    LOOKUP = "lookup"
    """A serial or an order id, with no word on which it is."""
    CALCULATE = "calculate"
    WEATHER = "weather"


# Worth a model's judgement, though no rule is sure of them.
HINTS = {
    Intent.WARRANTY: rules.WARRANTY_HINT,
    Intent.ORDER: rules.ORDER_HINT,
    Intent.WEATHER: rules.WEATHER_HINT,
    Intent.CALCULATE: rules.SUM_HINT,
    Intent.PERSON: rules.TICKET_HINT,
}


@dataclass(frozen=True)
class Request:
    intent: Intent
    firm: bool = True
    """False when, with no record or place to match, it is a question for the documents."""
    argument: str = ""
    follows_up: bool = False
    """It completes or corrects the request before it."""


@dataclass(frozen=True)
class Reading:
    """A message, taken apart."""

    text: str
    words: str
    references: tuple[Reference, ...]
    requests: tuple[Request, ...]
    other_questions: tuple[str, ...]

    @property
    def reports_trouble(self) -> bool:
        return bool(rules.TROUBLE.search(self.words))


def read(text: str) -> Reading:
    text = text[:MAX_CHARACTERS].strip()
    # Pasted code and logs are full of phrases that nobody is saying.
    references, masked = find_references(re.sub(r"```.*?(?:```|$)", " ", text, flags=re.DOTALL))
    words = plain(masked)
    if expression := _sum_in(text):
        return Reading(text, words, (), (Request(Intent.CALCULATE, argument=expression),), ())
    requests: dict[Intent, Request] = {}
    other_questions = []
    for clause in CLAUSE_END.split(masked):
        said = rules.OPENING.sub("", plain(clause))
        if request := _request(said, clause):
            requests.setdefault(request.intent, request)
        elif rules.QUESTION.match(said) and not rules.IDLE_QUESTION.search(said):
            other_questions.append(clause.replace("xref", "").strip())
    # "I ordered a lamp last week. Where is it?" spreads one request over two clauses.
    if not requests and (request := _request(rules.OPENING.sub("", words), masked)):
        return Reading(text, words, tuple(references), (request,), ())
    if not requests and references:
        requests = {request.intent: request for request in _bare(references, words)}
    return Reading(text, words, tuple(references), _distinct(requests), tuple(other_questions))


def _request(said: str, clause: str) -> Request | None:
    if not rules.UNWILLING.search(said) and not rules.SUPPOSING.search(said):
        how_to = rules.HOW_TO.search(said)
        if rules.PERSON.search(said) or (rules.OPEN_TICKET.search(said) and not how_to):
            return Request(Intent.PERSON)
    if rules.HOW_TO.search(said) or rules.SUPPOSING.search(said):
        return None
    if rules.TICKET_OF_MINE.search(said) and rules.TICKET_STATE.search(said):
        return Request(Intent.TICKET_STATUS, firm="case" not in said and "where" not in said)
    return _about_records(said) or _weather(said, clause)


def _about_records(said: str) -> Request | None:
    if not rules.WARRANTY_POLICY.search(said):
        if rules.WARRANTY_OF_MINE.search(said):
            return Request(Intent.WARRANTY, firm=not rules.WHAT_IT_COVERS.search(said))
        if rules.WARRANTY_STATE.search(said):
            return Request(Intent.WARRANTY, firm=False)
    if rules.COMPLAINT.search(said) and not rules.QUESTION.match(said):
        return Request(Intent.COMPLAINT, firm=False)
    if not rules.ORDER_POLICY.search(said):
        if rules.ORDER_OF_MINE.search(said) and rules.ORDER_STATE.search(said):
            return Request(Intent.ORDER)
        if rules.SHIPPING_OF_MINE.search(said):
            return Request(Intent.ORDER, firm=False)
    return None


def _bare(references: list[Reference], words: str) -> list[Request]:
    """A message that only names a record, or asks where it stands."""
    said = rules.OPENING.sub("", words)
    only_named = set(said.split()) <= set(rules.FILLERS.split())
    label = references[-1].label
    if label == "ticket" and (only_named or rules.TICKET_STATE.search(said)):
        return [Request(Intent.TICKET_STATUS, firm=False)]
    if not (only_named or (rules.WHEREABOUTS.search(said) and not rules.HOW_TO.search(said))):
        return []
    if label:
        return [Request(Intent.WARRANTY if label == "serial" else Intent.ORDER)]
    return [Request(Intent.LOOKUP, firm=False)]


def _distinct(requests: dict[Intent, Request]) -> tuple[Request, ...]:
    """A complaint is answered with the warranty, and a person takes over the complaint."""
    if Intent.WARRANTY in requests or Intent.PERSON in requests:
        requests.pop(Intent.COMPLAINT, None)
    return tuple(sorted(requests.values(), key=lambda request: request.intent is Intent.PERSON))


def _sum_in(text: str) -> str | None:
    written = SUM.fullmatch(" ".join(text.split()).rstrip("?=.! ").removesuffix(" please"))
    if not written or not is_arithmetic(expression := written["sum"].strip("`, ")):
        return None
    commanded = written["lead"] and not written["lead"].lower().startswith("what")
    unspaced = not written["lead"] and re.fullmatch(r"\+?[\d()]+([-/ ][\d()]+)+", expression)
    return expression if commanded or not (unspaced or NOT_A_SUM.fullmatch(expression)) else None


def _weather(said: str, clause: str) -> Request | None:
    said = rules.WHEN.sub("", said)
    if asked := rules.WEATHER.match(said):
        place, firm = asked["place"] or "", not asked["vague"]
        if not firm and (not place or place.startswith("the ")):
            return None
        if not place and not re.search(r"w\w+ther|outside|rain|snow", said):
            return None
    elif asked := rules.PLACE_THEN_WEATHER.match(said):
        place, firm = asked["after"] or asked["before"], False
    else:
        return None
    if rules.NOT_A_PLACE.search(place) or len(place.split()) > 5:
        return None
    return Request(Intent.WEATHER, firm, place_as_typed(place.removeprefix("the "), clause))


def place_as_typed(place: str, clause: str) -> str:
    """With its comma and hyphens back."""
    typed = re.search(r"\W+".join(map(re.escape, place.split())), clause, re.IGNORECASE)
    return (typed[0] if typed else place).title()
