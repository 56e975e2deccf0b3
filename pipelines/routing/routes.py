from enum import StrEnum


class Route(StrEnum):
    QUESTION = "question"
    SMALL_TALK = "smalltalk"
    ACTION = "action"
    OUT_OF_SCOPE = "out_of_scope"
    RUDE = "rude"
