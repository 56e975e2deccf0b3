"""Weather and sums."""

import re

from pipelines.actions.reading.rules.common import MINE, any_of

SKY = r"(?:hot|cold|warm|humid|windy|chilly|sunny|cloudy|raining|snowing|rainy|freezing)"
WEATHER = re.compile(
    r"(?:(?:can|could) you |do you know |tell me |give me |show me |check |get |please |"
    r"i (?:want|would like) to know |i wonder )*"
    r"(?:(?:(?:what|how)(?: is| will| about| does| has)? )?(?:the |todays |tomorrows )?"
    r"(?:current )?(?:weather|wether|whether)(?: forecast| report)?"
    r"|(?:what is )?(?:the )?(?:current )?(?P<vague>forecast|temperature|temp)"
    rf"|how {SKY} (?:is it|will it be|it is)|(?:is it|will it be) {SKY}|what is it like outside"
    r"|(?:will it|is it going to) (?:rain|snow)|how many degrees is it|do i need an umbrella)"
    r"(?: (?:is|be|been|like|look|looking|going to be|outside|over|out|doing))*"
    r"(?: (?:in|for|at) (?P<place>.+))?$"
)
BARE_WEATHER = re.compile(r"(?:weather (\w+(?: \w+)?)|(\w+(?: \w+)?) weather)(?: forecast)?$")
WHEN = re.compile(
    r" (?:(?:for )?(?:today|tomorrow|tonight)|right now|now|currently|these days|at the moment|"
    r"lately|this (?:morning|afternoon|evening|week|weekend)|please|thanks|atm|rn)\b"
)
NOT_A_PLACE = any_of(
    rf"^(?:{MINE}|your|an?|this|that|here|there|which|nice|bad|good|great|cold|hot|lovely|the$)",
    r"room|house|home|office|mode|settings?|data|api|app|widget|sensor|alerts?|resistan\w+|proof",
    r"\w*\d\w*",
)
WEATHER_HINT = any_of(r"weather|umbrella|raining|snowing|(?:rain|snow|degrees) in")

SUM = re.compile(
    r"(?:(?:hi|hey|please|can you|could you|tell me|quick|so|and),? ){0,5}"
    r"(?P<lead>(?:wh?at(?:['’]?s| is| does)|how much is|cal\w{1,7}|compute|work out|solve|"
    r"evaluate):? )?(?P<sum>.+?)(?: equals?| please)?",
    re.IGNORECASE,
)
NOT_A_SUM = re.compile(r"24 ?[/x] ?7|9/11|\d+([-/])\d+\1\d+|\d{3,}-\d{2,}|\d{3,4} ?x ?\d{3,4}")
SUM_HINT = re.compile(
    r"^(?=\D*+\d++\D++\d).*\b(?:calculate|total|sum|percent|times|each|split|altogether)\b"
)
