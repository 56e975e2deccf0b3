"""Builds the assistant and the steps of its pipeline from the settings."""

import logging
from dataclasses import replace

from bots.delivery.notices import StaffNote, queue_staff_note
from db.common.errors import FootnoteError
from db.engine.base import now
from db.engine.database import Database
from db.engine.faults import FAULTS, explain
from footnote.live_settings import LiveSettings
from footnote.settings import Settings
from footnote.wiring.documents import DocumentAnswerParts
from footnote.wiring.knowledge import KnowledgeParts
from knowledge.lazy import locked_cached_property
from knowledge.records.store import RecordStore
from pipelines.actions.confidential import ConfidentialAction
from pipelines.actions.handler import ActionHandler
from pipelines.actions.toolbox import Toolbox
from pipelines.answering.confidential import ConfidentialReplies
from pipelines.answering.decliner import Decliner
from pipelines.answering.small_talk import PhraseWriter, SmallTalk
from pipelines.assistant import Assistant
from pipelines.classifier.model import Classifier
from pipelines.classifier.screen import ConfidentialityScreen
from pipelines.graph import Graph
from pipelines.llm import LanguageModel
from pipelines.llm.connect import connect_model
from pipelines.memory import Memory
from pipelines.prompts import Prompts
from pipelines.replay.drafting import ModelDrafter
from pipelines.replay.replayer import Replayer
from pipelines.replay.screening import LocalScreen
from pipelines.routing.confidential import ConfidentialityStep
from pipelines.routing.moderator import Moderator
from pipelines.routing.router import ClassifierStep, Router
from pipelines.summaries import Summarizer
from pipelines.tickets.desk import TicketDesk

logger = logging.getLogger(__name__)


class AnsweringParts:
    """The parts of the answering pipeline, each made when it is first needed."""

    def __init__(
        self,
        settings: Settings,
        live_settings: LiveSettings,
        database: Database,
        knowledge: KnowledgeParts,
        desk: TicketDesk,
        screen: ConfidentialityScreen,
    ) -> None:
        self._screen = screen
        self._desk = desk
        self._settings = settings
        self._live_settings = live_settings
        self._database = database
        self._knowledge = knowledge
        self.documents = DocumentAnswerParts(settings, database, knowledge)
        self.prompts = Prompts(settings.voice, settings.knowledge.languages)
        self.memory = Memory(database, settings.answers, screen)
        self._confidential_action = ConfidentialAction(database, desk, self.prompts)

    @locked_cached_property
    def model(self) -> LanguageModel | None:
        settings = self._settings
        return connect_model(settings.model, settings.gemini_api_key, self._tell_staff)

    @locked_cached_property
    def classifier(self) -> Classifier:
        return Classifier(self._knowledge.local_embedder)

    @locked_cached_property
    def action_handler(self) -> ActionHandler:
        settings, documents, toolbox = self._settings, self.documents, self._toolbox()
        agent = None
        if self.model:
            # With no model, the agent and its libraries are never loaded.
            from pipelines.actions.agent import ToolAgent
            from pipelines.actions.plugins import Plugins

            plugins = Plugins(settings.tools)
            agent = ToolAgent(self.model, documents.judge, self.prompts, toolbox, plugins)
        elif settings.tools.plugins:
            logger.warning(
                "Plugins need a model, so they are off. Set GEMINI_API_KEY or model.base_url."
            )
        return ActionHandler(
            self._database, self._records(), toolbox, agent, self._confidential_action
        )

    def assistant(self) -> Assistant:
        return self._assistant(self.model, self.action_handler)

    def replayer(self) -> Replayer:
        """It loads no plugins, and its model posts no alerts to the staff channel."""
        model = self.model and replace(self.model, alerts=None)
        actions = ActionHandler(
            self._database, self._records(), self._toolbox(), None, self._confidential_action
        )
        return Replayer(
            assistant=self._assistant(model, actions),
            screen=LocalScreen(self.classifier, self._knowledge.local_embedder),
            privacy=self.documents.privacy,
            confidentiality=self._screen,
            searcher=self._knowledge.searcher,
            model=model,
            drafter=ModelDrafter(model, self.documents.judge, self.prompts) if model else None,
        )

    def _assistant(self, model: LanguageModel | None, actions: ActionHandler) -> Assistant:
        answers, voice = self._settings.answers, self._settings.voice
        prompts, privacy = self.prompts, self.documents.privacy
        phrases, searcher = PhraseWriter(prompts, model, voice), self._knowledge.searcher
        resources = self._settings.confidential.crisis_resources
        replies = ConfidentialReplies(prompts, resources, self._desk.team_for)
        steps = {
            "classification": ClassifierStep(self.classifier),
            "confidentiality": ConfidentialityStep(
                self._database, self._screen, self._desk, replies
            ),
            "moderator": Moderator(self._database, prompts, privacy, answers),
            "action_handler": actions,
            "router": Router(answers, voice),
            "small_talk": SmallTalk(phrases, self.memory),
            **self.documents.steps(model, prompts),
            "decliner": Decliner(phrases, prompts, searcher, privacy, self._screen),
        }
        return Assistant(Graph(steps, replies.complete), self.memory, prompts, self._desk)

    def summarizer(self) -> Summarizer:
        if self.model is None:
            raise FootnoteError(
                "Summaries need a language model. Set GEMINI_API_KEY or model.base_url."
            )
        library, settings = self._knowledge.library, self._settings.summaries
        return Summarizer(self._database, library, self.model, self.prompts, settings)

    def close(self) -> None:
        if "action_handler" in vars(self):
            self.action_handler.close()

    def _toolbox(self) -> Toolbox:
        documents = self.documents
        return Toolbox(
            self._settings.tools,
            self._desk,
            documents.search,
            documents.quoter,
            self.prompts.phrase,
        )

    def _records(self) -> RecordStore:
        return RecordStore(self._database, self._settings.records)

    def _tell_staff(self, text: str) -> None:
        """Queues a staff note. All processes together send the same text once an hour."""
        note = StaffNote(text, audiences=(), otherwise=text)
        try:
            with self._database.write() as session:
                if self._live_settings.read(session).settings.has_staff_channel:
                    queue_staff_note(session, f"model:{now():%Y-%m-%dT%H}:{text}", note)
        except FAULTS as error:  # The question in hand matters more.
            logger.warning("Staff could not be told about the model. %s", explain(error))
