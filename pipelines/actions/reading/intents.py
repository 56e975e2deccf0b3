import re
from dataclasses import dataclass
from enum import StrEnum

from pipelines.actions.reading import names
from pipelines.actions.reading.references import Reference, find_references
from pipelines.actions.reading.rules import common, everyday, orders, people, products
from pipelines.actions.reading.words import plain
from pipelines.actions.tools.calculator import is_arithmetic

CLAUSE_END = re.compile(
    r"(?<=[.?!;])\s+|\n|(?<=\bno),|(?:,| - | and| but| also)\s+(?=(?:and |also )?"
    r"(?:how|what|where|when|why|is|are|has|does|do|can|could|will|please|tell|check)(?:'?s)?\b)",
    re.IGNORECASE,
)


class Intent(StrEnum):
    PERSON = "person"
    TICKET_STATUS = "ticket_status"
    COMPLAINT = "complaint"
    UNSOLVED = "unsolved"
    """What was suggested did not help."""
    WARRANTY = "warranty"
    ORDER = "order"
    PRODUCTS = "products"
    LOOKUP = "lookup"
    """A serial or an order id, with no word on which it is."""
    CALCULATE = "calculate"
    WEATHER = "weather"


# Worth a model's judgement, though no rule is sure of them.
HINTS = {
    Intent.WARRANTY: products.WARRANTY_HINT,
    Intent.ORDER: orders.HINT,
    Intent.WEATHER: everyday.WEATHER_HINT,
    Intent.CALCULATE: everyday.SUM_HINT,
    Intent.TICKET_STATUS: people.HINT,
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
        return bool(products.TROUBLE.search(self.words))


def read(text: str) -> Reading:
    text = text.strip()
    # Pasted code and logs are full of phrases that nobody is saying.
    references, masked = find_references(re.sub(r"```.*?(?:```|$)", " ", text, flags=re.DOTALL))
    words = plain(masked)
    if expression := _sum_in(text):
        return Reading(text, words, (), (Request(Intent.CALCULATE, argument=expression),), ())
    requests: dict[Intent, Request] = {}
    other_questions = []
    for clause in CLAUSE_END.split(masked):
        said = common.OPENING.sub("", plain(clause))
        if request := _request(said, clause):
            requests.setdefault(request.intent, request)
        elif common.QUESTION.match(said) and not common.IDLE_QUESTION.search(said):
            other_questions.append(clause)
    # "I ordered a lamp last week. Where is it?" spreads one request over two clauses.
    whole = common.OPENING.sub("", words)
    if not requests and (request := _request(whole, masked)):
        return Reading(text, words, tuple(references), (request,), ())
    if not requests and products.UNSOLVED.fullmatch(whole):
        return Reading(text, words, (), (Request(Intent.UNSOLVED),), ())
    if not requests and references and (bare := _bare(references, whole)):
        # The question that names the record is the request itself.
        others = [each for each in other_questions if not orders.WHEREABOUTS.search(plain(each))]
        return Reading(text, words, tuple(references), tuple(bare), _unmasked(others))
    return Reading(text, words, tuple(references), _distinct(requests), _unmasked(other_questions))


def _unmasked(clauses: list[str]) -> tuple[str, ...]:
    return tuple(clause.replace("xref", "").strip() for clause in clauses)


def _request(said: str, clause: str) -> Request | None:
    if common.SUPPOSING.search(said):
        return None
    how_to = common.HOW_TO.search(said)
    wants_person = people.PERSON.search(said) or (people.OPEN_TICKET.search(said) and not how_to)
    if wants_person and not people.UNWILLING.search(said):
        return Request(Intent.PERSON)
    if how_to:
        return _order(said) if orders.NUMBERED.search(said) else None
    if people.TICKET_OF_MINE.search(said) and people.TICKET_STATE.search(said):
        # A ticket can also be for a train, and a case can be in court.
        return Request(Intent.TICKET_STATUS, firm="case" not in said and "where" not in said)
    return _product(said) or _order(said) or _weather(said, clause)


def _product(said: str) -> Request | None:
    if products.POSSESSIONS.search(said):
        return Request(Intent.PRODUCTS, firm=False)
    if not products.WARRANTY_POLICY.search(said):
        if products.WARRANTY_OF_MINE.search(said):
            general = products.WHAT_IT_COVERS.search(said) or said.startswith("how long is")
            return Request(Intent.WARRANTY, firm=not general)
        if products.WARRANTY_STATE.search(said):
            return Request(Intent.WARRANTY, firm=False)
    if products.COMPLAINT.search(said) and not common.QUESTION.match(said):
        return Request(Intent.COMPLAINT, firm=False)
    return None


def _order(said: str) -> Request | None:
    if orders.POLICY.search(said):
        return None
    if orders.NUMBERED.search(said) or (orders.OF_MINE.search(said) and orders.STATE.search(said)):
        return Request(Intent.ORDER)
    return Request(Intent.ORDER, firm=False) if orders.SHIPPING.search(said) else None


def _bare(references: list[Reference], said: str) -> list[Request]:
    """A message that only names a record, or asks where it stands."""
    only_named = names.only_names(said, [])
    label = references[-1].label
    if label == "ticket" and (only_named or people.TICKET_STATE.search(said)):
        return [Request(Intent.TICKET_STATUS, firm=only_named or "status" in said)]
    if not (only_named or (orders.WHEREABOUTS.search(said) and not common.HOW_TO.search(said))):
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
    written = everyday.SUM.fullmatch(" ".join(text.split()).rstrip("?=.! "))
    if not written or not is_arithmetic(expression := written["sum"].strip("`, ")):
        return None
    commanded = written["lead"] and not written["lead"].lower().startswith(("what", "wat"))
    unspaced = not written["lead"] and re.fullmatch(r"\+?[\d()]+([- ][\d()]+)+", expression)
    return (
        expression
        if commanded or not (unspaced or everyday.NOT_A_SUM.fullmatch(expression))
        else None
    )


def _weather(said: str, clause: str) -> Request | None:
    said = everyday.WHEN.sub("", said)
    if asked := everyday.WEATHER.match(said):
        place, firm = asked["place"] or "", not asked["vague"]
        if not firm and (not place or place.startswith("the ")):
            return None
        if not place and not re.search(r"w\w+ther|outside|rain|snow|umbrella", said):
            return None
    elif asked := everyday.BARE_WEATHER.match(said):
        place, firm = asked[1] or asked[2], False
    else:
        return None
    if everyday.NOT_A_PLACE.search(place) or len(place.split()) > 5:
        return None
    return Request(Intent.WEATHER, firm, place_as_typed(place.removeprefix("the "), clause))


def place_as_typed(place: str, clause: str) -> str:
    """With its comma and hyphens back."""
    typed = re.search(r"\W+".join(map(re.escape, place.split())), clause, re.IGNORECASE)
    return (typed[0] if typed else place).title()
