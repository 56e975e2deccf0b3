from enum import StrEnum, auto


class Kind(StrEnum):
    """What a message, or a clause of one, can be. The files in `examples` say what each means."""

    QUESTION = auto()
    SYMPTOM = auto()
    PLEA = auto()
    POINTER = auto()
    NO_PERSON = auto()

    GREETING = auto()
    WELLBEING = auto()
    THANKS = auto()
    FAREWELL = auto()
    ACKNOWLEDGEMENT = auto()
    APOLOGY = auto()
    IDENTITY = auto()
    BANTER = auto()

    RUDE = auto()
    AFRESH = auto()
    UNHELPFUL = auto()
    CODE = auto()

    PERSON = auto()
    PERSON_ABOUT = auto()
    TICKET_STATUS = auto()
    ORDER = auto()
    WARRANTY = auto()
    COVER = auto()
    PRODUCTS = auto()
    COMPLAINT = auto()
    DEFECT = auto()
    ACCIDENT = auto()
    WEATHER = auto()


ABOUT_THE_BOT = (Kind.IDENTITY, Kind.BANTER)
SMALL_TALK = (
    Kind.GREETING,
    Kind.WELLBEING,
    Kind.THANKS,
    Kind.FAREWELL,
    Kind.ACKNOWLEDGEMENT,
    Kind.APOLOGY,
    *ABOUT_THE_BOT,
)
FOR_A_PERSON = (Kind.PERSON, Kind.PERSON_ABOUT)
FAULTS = (Kind.COMPLAINT, Kind.DEFECT, Kind.ACCIDENT)
_FAMILIES = (
    (Kind.QUESTION, Kind.SYMPTOM),
    SMALL_TALK,
    FOR_A_PERSON,
    FAULTS,
    (Kind.WARRANTY, Kind.COVER),
)


def family_of(kind: Kind) -> tuple[Kind, ...]:
    """The kinds that go the same way. A doubt between them is no doubt about that way."""
    return next((family for family in _FAMILIES if kind in family), (kind,))
