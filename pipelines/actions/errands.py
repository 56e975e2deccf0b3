"""Serving the requests that were read locally, with no model."""

from dataclasses import replace

from db.records import Order, Product, Record
from knowledge.contacts import EMAIL
from pipelines.actions.case import Case
from pipelines.actions.reading import names
from pipelines.actions.reading.intents import Intent, Reading, Request
from pipelines.actions.reading.references import Label, Reference
from pipelines.actions.remedies import advice
from pipelines.actions.results import UNANSWERED, Result, ToolError, failure
from pipelines.actions.toolbox import Toolbox
from pipelines.actions.tools import calculator, orders, tickets, warranty, weather
from pipelines.messages import Outcome
from pipelines.routing.kinds import Kind
from pipelines.tickets.matter import concerns_order, concerns_product

MOST_LOOKUPS = 3
# Each may cost a request to the records API, and a pasted log holds hundreds.
MOST_GUESSES = 10


class Errand:
    """One message. A request gives no result when it turns out to be for the documents."""

    def __init__(self, toolbox: Toolbox, case: Case, reading: Reading) -> None:
        self._toolbox = toolbox
        self._case = case
        self._reading = reading

    def run(self) -> list[Result]:
        results = [result for request in self._reading.requests for result in self._serve(request)]
        tools = {result.tool for result in results}
        if not results or tickets.CREATE in tools or any(result.awaiting for result in results):
            return results
        passage = self._other_answer()
        found_a_warranty = warranty.TOOL in tools and all(
            each.outcome is Outcome.ACTED for each in results
        )
        if found_a_warranty and not passage and self._tells_of_trouble():
            passage = advice(self._toolbox, self._case, self._reading.fault)
        return [*results, passage] if passage else results

    def _serve(self, request: Request) -> list[Result]:
        tool, serve = {
            Intent.PERSON: (tickets.CREATE, self._person),
            Intent.TICKET_STATUS: (tickets.STATUS, self._ticket_status),
            Intent.COMPLAINT: (warranty.TOOL, self._complaint),
            Intent.WARRANTY: (warranty.TOOL, self._warranty),
            Intent.PRODUCTS: (warranty.LIST, self._products),
            Intent.ORDER: (orders.TOOL, self._order),
            Intent.LOOKUP: (orders.TOOL, self._lookup),
            Intent.CALCULATE: (calculator.TOOL, self._calculate),
            Intent.WEATHER: (weather.TOOL, self._weather),
        }[request.intent]
        self._case.catch_up()
        try:
            return serve(request)
        except ToolError as error:
            failed = failure(tool, error)
            # A guess that could not be checked is no reason to withhold the documents' answer.
            if not (request.firm or self._reading.kinds & {Kind.COMPLAINT, Kind.COVER}):
                return []
            self._note(continues=request.follows_up)
            return [failed]

    def _person(self, request: Request) -> list[Result]:
        case, reading, dialogue = self._case, self._reading, self._case.dialogue
        has_a_subject = reading.remarks or reading.other_questions or reading.fault
        is_about_its_own = has_a_subject or Kind.PERSON_ABOUT in reading.kinds
        # "A person, about my order" goes on from the order that was just looked up.
        goes_on = (
            request.follows_up
            or dialogue.topic in reading.words.split()
            or self._names_the_product()
        )
        if is_about_its_own or not dialogue.problem:
            case.note_problem(reading.text, continues=goes_on)
        elif reading.references:
            case.add_to_problem(reading.text)
        case.absorb(reading.text)
        return [tickets.create_ticket(case, self._toolbox.desk)]

    def _ticket_status(self, request: Request) -> list[Result]:
        ticket_id = next(iter(self._labelled("ticket")), "")
        result = tickets.ticket_status(self._case, self._toolbox.desk, ticket_id)
        if not request.firm and result.text in (tickets.NONE, tickets.NOT_YOURS):
            return []
        if result.offers_ticket and not self._case.dialogue.problem:
            self._case.note_problem(self._reading.text)
        return [result]

    def _complaint(self, request: Request) -> list[Result]:
        is_of_a_purchase = Kind.COMPLAINT in self._reading.kinds and self._case.products != []
        if not (is_of_a_purchase or self._singles_out_a_product()):
            return []
        first, *others = self._statuses(request)
        return [replace(first, text=f"I'm sorry to hear that. {first.text}"), *others]

    def _warranty(self, request: Request) -> list[Result]:
        case = self._case
        # These could be about the policy, and are for somebody with no product.
        is_of_their_own = Kind.COVER in self._reading.kinds and (
            case.dialogue.serial or case.products != []
        )
        if request.firm or is_of_their_own or self._singles_out_a_product():
            return self._statuses(request)
        return []

    def _statuses(self, request: Request) -> list[Result]:
        case, dialogue, text = self._case, self._case.dialogue, self._reading.text
        serial, was_its_own = dialogue.serial, concerns_product(dialogue)
        was_named = names.named(dialogue.problem or "", [dialogue.product or ""])
        wants_all = request.follows_up and names.means_all(text)
        serials = (dialogue.choices if wants_all else None) or self._identifiers(Product)
        results = [warranty.warranty_status(case, each) for each in serials]
        results = results or [warranty.warranty_status(case, described=text)]
        # A corrected serial keeps its problem, but another product does not inherit one.
        is_the_same = bool(serial) and serial == dialogue.serial and was_its_own
        self._note(continues=is_the_same or (request.follows_up and not was_named))
        return results

    def _products(self, request: Request) -> list[Result]:
        return [warranty.list_products(self._case)] if request.firm and self._case.products else []

    def _order(self, request: Request) -> list[Result]:
        case, dialogue, text = self._case, self._case.dialogue, self._reading.text
        if not (request.firm or self._singles_out_an_order(request)):
            return []
        order_id, was_its_own = dialogue.order_id, concerns_order(dialogue)
        customer = address[0] if (address := EMAIL.search(text)) else ""
        results = [orders.order_status(case, number) for number in self._identifiers(Order)]
        results = results or [orders.order_status(case, described=text, customer=customer)]
        is_the_same = bool(order_id) and order_id == dialogue.order_id and was_its_own
        self._note(continues=is_the_same or request.follows_up)
        return results

    def _lookup(self, request: Request) -> list[Result]:
        follow_up = replace(request, firm=True)
        if self._finds(Order):
            return self._order(follow_up)
        if self._finds(Product):
            return self._warranty(follow_up)
        if not request.follows_up:
            return []
        is_an_order = self._case.dialogue.topic == Intent.ORDER
        return self._order(follow_up) if is_an_order else self._warranty(follow_up)

    def _calculate(self, request: Request) -> list[Result]:
        try:
            return [calculator.calculate(request.argument)]
        except calculator.CalculationError as error:
            return [Result(f"I can't work that out: {error}.", calculator.TOOL)]

    def _weather(self, request: Request) -> list[Result]:
        if not (request.firm or request.argument):
            return []
        result = weather.weather(self._toolbox.settings, request.argument)
        return [result] if request.firm or result.text != weather.UNKNOWN_PLACE else []

    def _other_answer(self) -> Result | None:
        if not self._reading.other_questions:
            return None
        product = self._case.dialogue.product
        question = " ".join(self._reading.other_questions)
        refers = product and {"it", "this", "that", "one"} & set(names.plain(question).split())
        query = f"{product}: {question}" if refers else question
        return self._toolbox.look_up(self._case, query) or UNANSWERED

    def _note(self, *, continues: bool) -> None:
        """A message that only points at a record leaves the problem as it was told."""
        if not (continues and self._case.dialogue.problem and self._only_points()):
            self._case.note_problem(self._reading.text, continues=continues)

    def _tells_of_trouble(self) -> bool:
        reading = self._reading
        follows_up = any(request.follows_up for request in reading.requests)
        return bool(reading.fault or reading.remarks) or (follows_up and not self._only_points())

    def _only_points(self) -> bool:
        return self._reading.only_points(self._case.dialogue.product_names or [])

    def _names_the_product(self) -> bool:
        """The one that the matter in hand is about."""
        dialogue = self._case.dialogue
        is_named = names.named(self._reading.words, [dialogue.product or ""])
        return bool(is_named) and concerns_product(dialogue)

    def _singles_out_a_product(self) -> bool:
        candidates = warranty.candidates_for(self._case.products or [], self._reading.text)
        return bool(candidates or self._labelled("serial")) or self._finds(Product)

    def _singles_out_an_order(self, request: Request) -> bool:
        items = [order.items for order in self._case.owned(Order) or ()]
        if request.follows_up and not self._reading.only_points(items):
            return False
        is_named = names.named(self._reading.words, items)
        return bool(is_named or self._labelled("order")) or self._finds(Order)

    def _finds(self, model: type[Record]) -> bool:
        return any(self._case.find(model, each) for each in self._identifiers(model))

    def _labelled(self, label: Label) -> list[str]:
        return [each.text for each in self._reading.references if each.label == label]

    def _identifiers(self, model: type[Record]) -> list[str]:
        """Those that the message calls serials, or orders, or else those that could be."""
        unlabelled = [each for each in self._reading.references if each.label is None]
        found = self._labelled("serial" if model is Product else "order") or [
            each.text for each in unlabelled[:MOST_GUESSES] if self._could_be(model, each)
        ]
        return list(dict.fromkeys(found))[:MOST_LOOKUPS]

    def _could_be(self, model: type[Record], reference: Reference) -> bool:
        """A faint one is an error code or a price, unless it is found or is all that is said."""
        case = self._case
        if not reference.is_faint or case.find(model, reference.text):
            return True
        titles = [own.product for own in case.products or ()]
        names_a_product = names.within(reference.text, titles) or names.named(
            self._reading.words, titles
        )
        return self._only_points() and not names_a_product
