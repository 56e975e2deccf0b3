import re
from datetime import timedelta

from haystack import component

from db.base import now
from db.conversations import Conduct
from db.database import Database
from knowledge.terms import terms, words
from pipelines.messages import Outcome, Question, Reply
from pipelines.prompts import Prompts
from pipelines.routing.classifier import Classifier, Reading
from pipelines.routing.insults import (
    is_aimed_at_the_bot,
    is_obscene,
    without_abuse,
    without_apology,
)
from pipelines.routing.routes import Route
from pipelines.settings import AnswerSettings
from pipelines.turn import Finished, Turn

_FAINT = 0.25
_CLEAR = 0.55
_OWNERSHIP = frozenset({"my", "our"})
_FIRST_PERSON = _OWNERSHIP | {"i", "me", "we"}
_SECOND_PERSON = frozenset({"you", "u", "ur", "your", "youre", "yourself"})
_ASKING = re.compile(r"\?|^\W*(?:are|is|do|does|can|will)\b|\b(?:how|why|where|when|which)\b", re.I)
# An insult after this long is a first one again.
_GRUDGE = timedelta(days=1)


@component
class Moderator:
    """Judges the current message alone, so that an apology is never punished."""

    def __init__(
        self, classifier: Classifier, database: Database, prompts: Prompts, settings: AnswerSettings
    ) -> None:
        self._classifier = classifier
        self._database = database
        self._prompts = prompts
        self._cool_down = timedelta(minutes=settings.cool_down_minutes)

    @component.output_types(turn=Turn, finished=Finished)
    def run(self, turn: Turn) -> dict[str, Turn | Finished]:
        question = turn.question
        if self._is_rude(question.text):
            turn = turn.noting(route=Route.RUDE)
            phrase = "closed" if self._strike(question) else "cool_down"
        elif not self._is_closed(question):
            return {"turn": turn}
        elif without_apology(question.text) != question.text:
            text = self._prompts.phrase("apology_while_closed")
            return {"finished": Finished(turn, Reply(Outcome.CHATTED, text))}
        else:
            phrase = "closed"
        return {"finished": Finished(turn, Reply(Outcome.MODERATED, self._prompts.phrase(phrase)))}

    def _is_rude(self, text: str) -> bool:
        if not terms(text := without_apology(text)):
            return False
        if not (is_obscene(text) or is_aimed_at_the_bot(text)):
            reading = self._classifier.read(text)
            # A complaint about the product, or a question about the bot, can sound like an insult.
            is_personal = _SECOND_PERSON & set(words(text)) and not _ASKING.search(text)
            return reading.rude >= max(_FAINT if is_personal else _CLEAR, reading.question)
        rest = without_abuse(text)
        reading = self._classifier.read(rest)
        if is_aimed_at_the_bot(text):
            return not _wants_help(rest, reading, _OWNERSHIP)
        is_hearty_thanks = reading.small_talk_kind == "thanks" and reading.is_small_talk
        is_report = reading.question >= _CLEAR and len(terms(rest)) > 1
        return not (is_hearty_thanks or is_report or _wants_help(rest, reading, _FIRST_PERSON))

    def _strike(self, question: Question) -> bool:
        """Counts an insult, and tells whether it closes the conversation."""
        if not (question.conversation and question.may_act):
            return False
        with self._database.write() as session:
            key = _conduct_key(question)
            conduct = session.get(Conduct, key) or Conduct(**key, insults=0)
            repeated = conduct.insults > 0 and now() - conduct.last_insult_at < _GRUDGE
            conduct.insults += 1
            conduct.last_insult_at = now()
            conduct.closed_until = now() + self._cool_down if repeated else None
            session.add(conduct)
        return repeated

    def _is_closed(self, question: Question) -> bool:
        if not question.conversation:
            return False
        with self._database.read() as session:
            conduct = session.get(Conduct, _conduct_key(question))
        return bool(conduct and conduct.closed_until and conduct.closed_until > now())


def _wants_help(text: str, reading: Reading, personal_words: frozenset[str]) -> bool:
    """Someone who swears while asking something real, or telling of a trouble, gets an answer."""
    if _ASKING.search(text):
        return reading.question >= _FAINT
    is_personal = bool(personal_words.intersection(words(text)))
    return is_personal and reading.question >= reading.rude and len(terms(text)) > 1


def _conduct_key(question: Question) -> dict[str, str | None]:
    return {
        "platform": question.place.platform,
        "user": question.asker.id,
        "conversation": question.conversation,
    }
