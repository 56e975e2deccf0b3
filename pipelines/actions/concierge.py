"""The step of the pipeline that acts, and the manners with which it does."""

import re
from dataclasses import replace
from datetime import timedelta
from time import perf_counter
from typing import TYPE_CHECKING

from haystack import component

from db.base import now
from db.database import Database
from db.dialogues import CONSENT, Dialogue, answered_since, dialogue_of, save_dialogue
from db.records import Order, Product
from pipelines.actions.case import Case
from pipelines.actions.errands import Errand
from pipelines.actions.reading.follow_ups import accepts, in_context, refuses
from pipelines.actions.reading.intents import HINTS, Intent, Reading, Request, read
from pipelines.actions.reading.paraphrases import Paraphrases
from pipelines.actions.reading.rules.common import HOW_TO, REFERS_BACK
from pipelines.actions.records.store import RecordStore
from pipelines.actions.results import Result, as_reply
from pipelines.actions.toolbox import Toolbox
from pipelines.actions.tools import orders, warranty, weather
from pipelines.messages import Outcome, Question
from pipelines.routing.routes import Route
from pipelines.turn import Finished, Turn, ms_since

if TYPE_CHECKING:  # With no model, the agent and its libraries are never loaded.
    from pipelines.actions.agent import ToolAgent

SURE, LIKELY, WORTH_A_MODEL = 0.95, 0.7, 0.5
TOPICS = {warranty.TOOL: Intent.WARRANTY, orders.TOOL: Intent.ORDER, weather.TOOL: Intent.WEATHER}
OFFER_IN_HISTORY = re.compile(r"\b(?:ticket|a person)\b[^.?!]{0,80}\?\s*$")


@component
class Concierge:
    def __init__(
        self,
        database: Database,
        records: RecordStore,
        toolbox: Toolbox,
        paraphrases: Paraphrases,
        agent: "ToolAgent | None",
    ) -> None:
        self._database = database
        self._records = records
        self._toolbox = toolbox
        self._paraphrases = paraphrases
        self._agent = agent

    def confidence(self, turn: Turn) -> float:
        """How likely it is that the message asks for an action. It calls no service."""
        if not turn.question.may_act:
            return 0.0
        dialogue, _ = self._recall(turn.question)
        reading = self._read(turn.question, dialogue)
        if _is_refusal(reading, dialogue) or any(request.firm for request in reading.requests):
            return SURE
        if reading.requests:
            return LIKELY
        return WORTH_A_MODEL if self._needs_judgement(turn, reading) else 0.0

    @component.output_types(finished=Finished, question=Turn)
    def run(self, turn: Turn) -> dict[str, Finished | Turn]:
        if not turn.question.may_act:
            return {"question": turn}
        case = self._case(turn)
        reading = self._read(turn.question, case.dialogue)
        start = perf_counter()
        results = self._serve(case, reading)
        turn = case.turn.timed(act=ms_since(start))
        if not results:
            return {"question": replace(turn, tools={}).noting(route=Route.QUESTION)}
        reply = as_reply(results)
        asked = next((result.awaiting for result in results if result.awaiting), None)
        topics = [TOPICS[result.tool] for result in results if result.tool in TOPICS]
        case.dialogue.topic = asked or (topics[-1] if topics else None)
        if case.dialogue.topic == Intent.WARRANTY:
            case.note_product_names()
        if reply.offers_person and not case.dialogue.problem:
            case.note_problem(reading)
        self._remember(case, CONSENT if reply.offers_person else asked)
        calls = tuple({"tool": each.tool, "result": each.text} for each in results if each.tool)
        return {"finished": Finished(turn.noting(tool_calls=calls), reply)}

    def offer_person(self, turn: Turn) -> None:
        """Notes that the reply to this turn offers a person, so that "yes" opens a ticket."""
        if turn.question.may_act and turn.question.conversation:
            case, reading = self._case(turn), read(turn.question.text)
            case.absorb(reading)
            if not (case.dialogue.topic or REFERS_BACK.search(reading.words)):
                case.dialogue.problem = None
            case.note_problem(reading, unsolved=True)
            case.dialogue.topic = None
            self._remember(case, CONSENT)

    def close(self) -> None:
        if self._agent:
            self._agent.close()

    def _serve(self, case: Case, reading: Reading) -> list[Result]:
        if _is_refusal(reading, case.dialogue):
            text = "All right, I'll leave it there. Just ask if you need anything else."
            return [Result(text, outcome=Outcome.CHATTED)]
        needs_judgement = self._agent and self._needs_judgement(case.turn, reading)
        if self._agent and needs_judgement and (results := self._agent.run(case, reading)):
            case.note_problem(reading, unsolved=True)
            return results
        return Errand(self._toolbox, case, reading).run(reading.requests)

    def _read(self, question: Question, dialogue: Dialogue) -> Reading:
        reading = in_context(read(question.text), dialogue)
        if not reading.requests and (meant := self._paraphrases.request(reading)):
            reading = replace(reading, requests=(meant,), other_questions=())
        requests = tuple(filter(self._can_serve, reading.requests))
        corrects = any(request.follows_up for request in requests)
        if dialogue.awaiting == CONSENT and not corrects and accepts(reading.text):
            requests = (Request(Intent.PERSON),)
        return replace(reading, requests=requests)

    def _can_serve(self, request: Request) -> bool:
        """With no such records or tool, the documents may still know."""
        match request.intent:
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

    def _needs_judgement(self, turn: Turn, reading: Reading) -> bool:
        """Whether a model should choose the tools. It never does for a plain lookup."""
        if not (self._agent and turn.may_call_model):
            return False
        intents = {request.intent for request in reading.requests}
        if Intent.PERSON in intents:
            return False
        if any(request.firm for request in reading.requests):
            return bool(reading.other_questions)
        if self._agent.has_plugin_for(turn):
            return True
        if intents or HOW_TO.search(reading.words):
            return False
        hinted = [intent for intent, hint in HINTS.items() if hint.search(reading.words)]
        return any(self._can_serve(Request(intent)) for intent in hinted)

    def _recall(self, question: Question) -> tuple[Dialogue, list[str]]:
        """The dialogue, and what the asker has said since that it does not reflect."""
        with self._database.read() as session:
            dialogue = dialogue_of(session, question.conversation, question.asker.id)
            unseen = answered_since(session, dialogue)
        if question.key and question.key == dialogue.last_key:
            dialogue.awaiting = dialogue.last_awaiting
        patience = timedelta(hours=self._toolbox.settings.offer_hours)
        if unseen or (dialogue.updated_at and now() - dialogue.updated_at > patience):
            dialogue.awaiting = dialogue.topic = None
        if question.history and not dialogue.updated_at:
            if not unseen and OFFER_IN_HISTORY.search(question.history[-1].text):
                dialogue.awaiting = CONSENT
            unseen = [said.text for said in question.history[-20:] if said.role == "user"] + unseen
        return dialogue, unseen

    def _case(self, turn: Turn) -> Case:
        dialogue, unseen = self._recall(turn.question)
        case = Case(turn, dialogue, self._records)
        for reading in map(read, unseen):
            case.absorb(reading)
            case.note_problem(reading)
        return case

    def _remember(self, case: Case, awaiting: str | None) -> None:
        dialogue = case.dialogue
        dialogue.last_key, dialogue.last_awaiting = case.question.key, dialogue.awaiting
        dialogue.awaiting = awaiting
        with self._database.write() as session:
            save_dialogue(session, dialogue)


def _is_refusal(reading: Reading, dialogue: Dialogue) -> bool:
    return bool(dialogue.awaiting) and not reading.requests and refuses(reading.text)
