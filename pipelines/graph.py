"""The way of a message, as one Haystack pipeline. Exactly one branch ends in a reply."""

from haystack import Pipeline
from haystack.components.joiners import BranchJoiner

from pipelines.actions.concierge import Concierge
from pipelines.declining import Decliner, Refusal
from pipelines.messages import Reply
from pipelines.quoting.quoter import Quoter
from pipelines.retrieval.correction import Corrector
from pipelines.retrieval.findings import Search
from pipelines.retrieval.first_search import FirstSearch
from pipelines.retrieval.research import Research
from pipelines.routing.moderator import Moderator
from pipelines.routing.router import Router
from pipelines.routing.small_talk import Chat, SmallTalk
from pipelines.turn import Turn
from pipelines.writer import Writer

_CONNECTIONS = (
    ("moderator.turn", "router"),
    ("router.chat", "chats"),
    ("chats", "small_talk"),
    ("router.question", "questions"),
    ("router.action", "concierge"),
    ("concierge.question", "questions"),
    ("router.refusal", "refusals"),
    ("questions", "first_search"),
    ("first_search", "searches"),
    ("searches", "retriever"),
    ("retriever", "reranker"),
    ("reranker", "grader"),
    ("grader", "curated"),
    ("curated", "redactor"),
    ("redactor", "corrector"),
    ("corrector.search", "searches"),
    ("corrector.findings", "writer"),
    ("corrector.chat", "chats"),
    ("corrector.refusal", "refusals"),
    ("writer.findings", "quoter"),
    ("writer.refusal", "refusals"),
    ("refusals", "decliner"),
)


class Graph:
    def __init__(
        self,
        *,
        moderator: Moderator,
        router: Router,
        small_talk: SmallTalk,
        concierge: Concierge,
        first_search: FirstSearch,
        research: Research,
        corrector: Corrector,
        writer: Writer,
        quoter: Quoter,
        decliner: Decliner,
    ) -> None:
        self._pipeline = Pipeline()
        steps = {
            "moderator": moderator,
            "router": router,
            "chats": BranchJoiner(Chat),
            "small_talk": small_talk,
            "concierge": concierge,
            "questions": BranchJoiner(Turn),
            "first_search": first_search,
            "searches": BranchJoiner(Search),
            **vars(research),
            "corrector": corrector,
            "writer": writer,
            "quoter": quoter,
            "refusals": BranchJoiner(Refusal),
            "decliner": decliner,
        }
        for name, step in steps.items():
            self._pipeline.add_component(name, step)
        for sender, receiver in _CONNECTIONS:
            self._pipeline.connect(sender, receiver)

    def reply_to(self, turn: Turn) -> Reply:
        outputs = self._pipeline.run({"moderator": {"turn": turn}})
        replies: list[Reply] = [each["reply"] for each in outputs.values() if "reply" in each]
        return replies[0]
