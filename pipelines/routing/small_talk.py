from dataclasses import dataclass

from haystack import component

from pipelines.memory import Memory
from pipelines.messages import Outcome, Reply
from pipelines.routing.kinds import Kind
from pipelines.speaker import Speaker
from pipelines.turn import Finished, Turn


@dataclass(frozen=True)
class Chat:
    turn: Turn
    kind: str


@component
class SmallTalk:
    def __init__(self, speaker: Speaker, memory: Memory) -> None:
        self._speaker = speaker
        self._memory = memory

    @component.output_types(finished=Finished)
    def run(self, chat: Chat) -> dict[str, Finished]:
        if chat.kind == Kind.AFRESH:
            self._memory.forget(chat.turn.question)
        turn, text = self._speaker.say(chat.turn, chat.kind)
        return {"finished": Finished(turn, Reply(Outcome.CHATTED, text))}
