import re

from pipelines.actions.tools.calculator import is_arithmetic

_SUM = re.compile(
    r"(?:(?:hi|hey|please|can you|could you|tell me|quick|so|and),? ){0,5}"
    r"(?P<lead>(?:wh?at(?:['’]?s| is| does)|how much is|cal\w{1,7}|compute|work out|solve|"
    r"evaluate):? )?(?P<sum>.+?)(?: equals?| please)?",
    re.IGNORECASE,
)
_NOT_A_SUM = re.compile(r"24 ?[/x] ?7|9/11|\d+([-/])\d+\1\d+|\d{3,}-\d{2,}|\d{3,4} ?x ?\d{3,4}")
_PHONE_NUMBER = re.compile(r"\+?[\d()]+([- ][\d()]+)+")


def sum_in(text: str) -> str | None:
    """The arithmetic that the whole message asks for."""
    written = _SUM.fullmatch(" ".join(text.split()).rstrip("?=.! "))
    if not written or not is_arithmetic(expression := written["sum"].strip("`, ")):
        return None
    lead = (written["lead"] or "").lower()
    commanded = lead and not lead.startswith(("what", "wat"))
    doubtful = _NOT_A_SUM.fullmatch(expression) or (
        not lead and _PHONE_NUMBER.fullmatch(expression)
    )
    return expression if commanded or not doubtful else None
