"""The step of the pipeline that acts, and the manners with which it does."""

from dataclasses import replace
from datetime import timedelta
from time import perf_counter
from typing import TYPE_CHECKING

from haystack import component

from db.database import Database
from db.dialogues import save_dialogue
from db.records import Order, Product
from pipelines.actions import catalog
from pipelines.actions.case import Case
from pipelines.actions.errands import Errand
from pipelines.actions.reading.follow_ups import declines, in_context
from pipelines.actions.reading.intents import Intent, Reading, Request, read
from pipelines.actions.reading.places import place_in
from pipelines.actions.recall import recall
from pipelines.actions.records.store import RecordStore
from pipelines.actions.results import Result, as_reply
from pipelines.actions.toolbox import Toolbox
from pipelines.actions.tools import orders, tickets, warranty, weather
from pipelines.messages import Outcome
from pipelines.routing.kinds import Kind
from pipelines.routing.routes import Route
from pipelines.tickets.matter import mark_of
from pipelines.turn import Finished, Turn, ms_since

if TYPE_CHECKING:  # With no model, the agent and its libraries are never loaded.
    from pipelines.actions.agent import ToolAgent

_TOPICS = (warranty.TOOL, orders.TOOL, weather.TOOL)
_LEFT_THERE = Result(
    "All right, I'll leave it there. Just ask if you need anything else.", outcome=Outcome.CHATTED
)


@component
class Concierge:
    """Sees every message that moderation lets through, and again if the writer hands it over."""

    def __init__(
        self, database: Database, records: RecordStore, toolbox: Toolbox, agent: "ToolAgent | None"
    ) -> None:
        self._database = database
        self._records = records
        self._toolbox = toolbox
        self._agent = agent
        self._patience = timedelta(hours=toolbox.settings.offer_hours)

    @component.output_types(finished=Finished, turn=Turn)
    def run(self, turn: Turn) -> dict[str, Finished | Turn]:
        if not turn.question.may_act:
            return {"turn": turn}
        start = perf_counter()
        dialogue, unseen = recall(self._database, turn.question, self._patience)
        case = Case(turn, dialogue, unseen, self._records)
        reading = in_context(read(turn.meaning), dialogue)
        requests = tuple(each for each in reading.requests if self._can_serve(each.intent))
        reading = replace(reading, requests=requests)
        if turn.handover:
            results = self._take_over(case, reading, turn.handover)
        else:
            results = self._serve(case, reading)
        if results:
            return {"finished": self._finish(case, reading, results, start)}
        if Kind.UNHELPFUL in reading.kinds:
            # The decline that follows offers a person, who needs the problem and not just this.
            case.catch_up()
            case.add_to_problem(reading.text)
            self._remember(case, None)
        return {"turn": replace(case.turn, tools=self._on_offer(case.turn))}

    def close(self) -> None:
        if self._agent:
            self._agent.close()

    def _serve(self, case: Case, reading: Reading) -> list[Result]:
        if declines(reading, case.dialogue):
            case.catch_up()
            return [_LEFT_THERE]
        if self._needs_judgement(case.turn, reading) and (
            results := self._ask_agent(case, reading)
        ):
            return results
        return Errand(self._toolbox, case, reading).run()

    def _take_over(self, case: Case, reading: Reading, tool: str) -> list[Result]:
        intent = catalog.INTENTS.get(tool)
        if intent is Intent.PERSON:
            return [tickets.offer_ticket(case, reading)]
        if intent is None or intent is Intent.CALCULATE:  # A model has to fill in their arguments.
            return self._ask_agent(case, replace(reading, requests=()))
        place = place_in(reading.text) if intent is Intent.WEATHER else ""
        asked = replace(reading, requests=(Request(intent, argument=place),), other_questions=())
        return Errand(self._toolbox, case, asked).run()

    def _ask_agent(self, case: Case, reading: Reading) -> list[Result]:
        if not self._agent:
            return []
        case.catch_up()
        if results := self._agent.run(case, reading):
            case.note_problem(reading.text)
        return results

    def _needs_judgement(self, turn: Turn, reading: Reading) -> bool:
        """Whether a model should choose the tools. It never does for a plain lookup."""
        if not (self._agent and turn.may_call_model):
            return False
        if firm := {request.intent for request in reading.requests if request.firm}:
            return bool(reading.other_questions) and Intent.PERSON not in firm
        return self._agent.has_plugin_for(turn)

    def _can_serve(self, intent: Intent) -> bool:
        """With no such records or tool, the documents may still know."""
        match intent:
            case Intent.WARRANTY | Intent.COMPLAINT | Intent.PRODUCTS:
                return self._records.has(Product)
            case Intent.ORDER:
                return self._records.has(Order)
            case Intent.LOOKUP:
                return self._records.has(Order) or self._records.has(Product)
            case Intent.CALCULATE:
                return self._toolbox.settings.calculator
            case Intent.WEATHER:
                return self._toolbox.settings.weather
        return True

    def _on_offer(self, turn: Turn) -> dict[str, str]:
        """What the answering model may hand over to. It gets one chance, so that nothing loops."""
        if turn.handover or not (self._agent and turn.may_call_model):
            return {}
        tools = self._agent.plugins_in(turn.question.place.scope)
        for name, intent in catalog.INTENTS.items():
            if self._can_serve(intent) and not (intent is Intent.PERSON and turn.ticket_id):
                tools[name] = catalog.DESCRIPTIONS[name]
        return tools

    def _finish(
        self, case: Case, reading: Reading, results: list[Result], start: float
    ) -> Finished:
        asked = next((result.awaiting for result in results if result.awaiting), None)
        served = [catalog.INTENTS[result.tool] for result in results if result.tool in _TOPICS]
        if asked or any(result.tool for result in results):
            case.dialogue.topic = asked or (served[-1] if served else None)
        if case.dialogue.topic == Intent.WARRANTY:
            case.note_product_names()
        if asked == Intent.WARRANTY and reading.fault:
            # The advice on it has to wait until the product is known.
            case.dialogue.topic = reading.fault
        self._remember(case, asked)
        calls = tuple({"tool": each.tool, "result": each.text} for each in results if each.tool)
        turn = case.turn.timed(act=ms_since(start)).noting(route=Route.ACTION, tool_calls=calls)
        return Finished(turn, as_reply(results))

    def _remember(self, case: Case, awaiting: str | None) -> None:
        dialogue, question = case.dialogue, case.question
        dialogue.last_key = mark_of(question.key, question.text)
        dialogue.last_awaiting, dialogue.awaiting = dialogue.awaiting, awaiting
        with self._database.write() as session:
            save_dialogue(session, dialogue)
