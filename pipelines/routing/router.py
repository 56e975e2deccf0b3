from dataclasses import replace

from haystack import component

from pipelines.declining import Refusal
from pipelines.routing.kinds import ABOUT_THE_BOT, SMALL_TALK, Kind
from pipelines.routing.routes import Route
from pipelines.routing.small_talk import Chat
from pipelines.settings import AnswerSettings, VoiceSettings
from pipelines.turn import Turn


@component
class Router:
    """What no tool has served is small talk or, whenever unsure, a question to search for."""

    def __init__(self, settings: AnswerSettings, voice: VoiceSettings) -> None:
        self._settings = settings
        self._voice = voice

    @component.output_types(question=Turn, chat=Chat, refusal=Refusal)
    def run(self, turn: Turn) -> dict[str, Turn | Chat | Refusal]:
        meaning, gist = turn.meaning, turn.meaning.gist
        if turn.was_asked_back and gist.kind is Kind.ACKNOWLEDGEMENT:  # "Yes" is then an answer.
            return {"question": turn.noting(route=Route.QUESTION)}
        if gist.kind in SMALL_TALK or meaning.surely_is(Kind.AFRESH):
            turn = turn.noting(route=Route.SMALL_TALK)
            # In "are you open today?" the "you" is the company, or whom the bot speaks for.
            if not gist.is_sure or (self._voice.first_person and gist.kind in ABOUT_THE_BOT):
                return {"question": replace(turn, small_talk_if_unanswered=gist.kind)}
            return {"chat": Chat(turn, gist.kind)}
        if self._settings.refuse_code and meaning.surely_is(Kind.CODE):
            # It is still searched for: the documents may hold just that code.
            return {"question": replace(turn, asks_for_code=True).noting(route=Route.OUT_OF_SCOPE)}
        turn = turn.noting(route=Route.QUESTION)
        if turn.history and meaning.surely_is(Kind.UNHELPFUL):
            return {"refusal": Refusal(turn, "unhelpful")}
        return {"question": turn}
