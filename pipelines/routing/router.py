import re
from collections.abc import Callable
from dataclasses import replace

from haystack import component

from knowledge.terms import terms, words
from pipelines.declining import Refusal
from pipelines.privacy import Privacy
from pipelines.routing.classifier import Classifier
from pipelines.routing.insults import is_apology
from pipelines.routing.routes import Route
from pipelines.routing.small_talk import AFRESH, Chat
from pipelines.settings import AnswerSettings, VoiceSettings
from pipelines.turn import Turn

_ACTION = 0.5
# More terms than this are a subject to search for, however chatty they sound.
_MOST_SMALL_TALK_TERMS = 5
_CLEAR_LEAD = 0.22
_ABOUT_YOU = ("identity", "banter")
_PUSHBACK = re.compile(
    r"(?:no |nope |but |sorry )?(?:that|this|it|your answer|you) (?:still )?"
    r"(?:(?:s|is|was|are|re) "
    r"(?:wrong|incorrect|not (?:right|it|helping|helpful|what i (?:asked|meant)))"
    r"|(?:didn t|didnt|doesn t|doesnt|did not|does not) (?:work|help))"
)
_START_AFRESH = re.compile(
    r"(?:please |lets |let s |can we )?"
    r"(?:start (?:over|again|afresh|fresh)|reset (?:the |this )?chat"
    r"|(?:start a )?new (?:chat|conversation|topic)"
    r"|forget (?:everything|all that|this conversation))(?: please)?"
)
_CODE_REQUEST = re.compile(
    r"""
    (?: ^|[.!?,]\s|\byou\s|\bplease\s|\bme\s )
    (?: (?: write|implement|code|debug|refactor ) \b [^.?!\n]{0,60}?
          \b(?: function|script|program|algorithm|code|java|rust )
      | (?: write|implement|code|debug|refactor|generate|fix|optimi[sz]e|give\ me )
          \b [^.?!\n]{0,60}?
          \b(?: regex|snippet|(?:my|this|some)\ code|unit\ tests?
              |python|javascript|typescript|golang|sql|bash|html|css|c\+\+ )
    )(?!\w)
    """,
    re.I | re.X,
)


@component
class Router:
    """Small talk, an action, out of scope or, whenever unsure, a question to search for."""

    def __init__(
        self,
        classifier: Classifier,
        action_confidence: Callable[[Turn], float],
        privacy: Privacy,
        settings: AnswerSettings,
        voice: VoiceSettings,
    ) -> None:
        self._classifier = classifier
        self._action_confidence = action_confidence
        self._privacy = privacy
        self._settings = settings
        self._voice = voice

    @component.output_types(question=Turn, action=Turn, chat=Chat, refusal=Refusal)
    def run(self, turn: Turn) -> dict[str, Turn | Chat | Refusal]:
        text = turn.question.text
        if _START_AFRESH.fullmatch(" ".join(words(text))):
            return {"chat": Chat(_routed(turn, Route.SMALL_TALK, 1), AFRESH)}
        if self._privacy.touches(text):
            return {"refusal": Refusal(_routed(turn, Route.OUT_OF_SCOPE, 1), "private")}
        if (confidence := self._action_confidence(turn)) >= _ACTION:
            return {"action": _routed(turn, Route.ACTION, confidence)}
        if not words(text):
            return {"chat": Chat(_routed(turn, Route.SMALL_TALK, 1), "acknowledgement")}
        if self._settings.refuse_code and _CODE_REQUEST.search(text):
            # It is still searched for: the documents may hold just that code.
            return {"question": _routed(replace(turn, asks_for_code=True), Route.OUT_OF_SCOPE, 1)}
        if turn.history and _PUSHBACK.fullmatch(" ".join(words(text))):
            return {"refusal": Refusal(_routed(turn, Route.QUESTION, 1), "unhelpful")}
        if is_apology(text):
            return {"chat": Chat(_routed(turn, Route.SMALL_TALK, 1), "apology")}
        reading = self._classifier.read(text)
        if not reading.is_small_talk or len(terms(text)) > _MOST_SMALL_TALK_TERMS:
            return {"question": _routed(turn, Route.QUESTION, reading.question)}
        kind = reading.small_talk_kind
        turn = _routed(turn, Route.SMALL_TALK, reading.small_talk)
        # In "are you open today?" the "you" is the company, or the person that the bot speaks for.
        in_doubt = kind != "thanks" and reading.small_talk - reading.question < _CLEAR_LEAD
        if in_doubt or (self._voice.first_person and kind in _ABOUT_YOU):
            return {"question": replace(turn, small_talk_if_unanswered=kind)}
        return {"chat": Chat(turn, kind)}


def _routed(turn: Turn, route: Route, confidence: float) -> Turn:
    return turn.noting(route=route, route_confidence=round(confidence, 2))
