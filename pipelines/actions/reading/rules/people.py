"""Asking for a person, and after a ticket."""

from pipelines.actions.reading.rules.common import MINE, any_of

HUMAN = (
    r"(?:(?:an?|the|your|some|one of your) )?(?:real |live |actual |human |support |customer ){0,3}"
    r"(?:humans?(?: being)?|person|people|someone|somebody|anyone|agents?|representative|rep|"
    r"operator|manager|supervisor|staff(?: member)?|member of staff|employee|advisor|"
    r"support(?: team)?|service|team|admin|moderator|mod)(?: (?:real|else|human))?"
)
PLAINLY_HUMAN = r"(?:(?:real|live|actual) (?:person|people|agent|human)|human(?! resources?))"
POLITE = r"if (?:possible|you|i|that|so)|in (?:person|here|charge|my name)|on my behalf|at once"
# "Someone at the tax office" is not somebody here.
HERE = (
    r"(?: (?:from|in|at|on) (?:your|the|customer|tech|support)(?: support| service| team| staff|"
    rf" company|(?<=support))+)?(?! (?!{POLITE})(?:at|from|in|on|using|via|through|with|of|if|when|"
    r"during|by)\b)"
)
AND_NO_MORE = (
    r"(?: (?:please|now|here|instead|asap|already|thanks|right now|for this|for me|help))*$"
)
TICKET = (
    r"(?:(?:support|help|new|service) ){0,3}(?:ticket|support (?:case|request)|case(?= for me|$))"
)
OPEN = r"(?:open|create|raise|file|log|submit|make|start|put in)(?: up)?(?: me)?"
WISH = (
    r"(?:^|(?:can|could|would|will|may) (?:you|i|we) |(?:i|we)(?: would| really| just| still)* "
    r"(?:want|need|like|love|prefer|demand|have|wish)(?: you)? to |^(?:want|need) to |please |"
    r"let me |lets |i would rather |go ahead and |then |just )(?:please |just |maybe ){0,3}"
)
PERSON = any_of(
    rf"(?:{WISH}|^how (?:do|can) i |(?:way|possible|able) to )"
    rf"(?:talk|speak|chat|deal|complain|have a \w+|\w+ a complaint)(?: directly)? "
    rf"(?:to|with) {HUMAN}\b{HERE}",
    rf"{WISH}(?:(?:connect|transfer|pass|hand|put|forward|send|refer) (?:me|this|it(?! to some))"
    rf"(?: over| through| on| in touch| in contact)? (?:to|with)|get me|give me|"
    rf"(?:be|get) (?:connected|transferred|put through|in touch) (?:to|with)) {HUMAN}\b{HERE}",
    rf"{WISH}(?:contact|reach|ask|call|get|have) (?!the|people|team|service|admin){HUMAN}"
    rf"(?:{AND_NO_MORE}|(?: to)? (?:look at|look into|call|contact|help) (?:this|it|me|my))",
    rf"(?:^|(?:i|we)(?: \w+)? )(?:want|need|like|prefer|demand)(?: help from)? "
    rf"(?!support|service|the){HUMAN}(?:{AND_NO_MORE}| to (?:help|look|call|contact|talk|speak) )",
    rf"(?:want|need|get|is there)(?: \w+){{0,3}} {PLAINLY_HUMAN}(?:{AND_NO_MORE}|"
    r" (?:to|in|there)\b)",
    rf"^(?:are there |is )?(?:any|an?) (?:{PLAINLY_HUMAN}|"
    r"staff|mod)s? (?:around|here|there|online)",
    rf"^(?!the|people|team|service|admin|support$|anyone$){HUMAN}{AND_NO_MORE}",
    rf"(?:can|could) {HUMAN}{HERE} (?:please )?(?:call me|contact me|get back to me|"
    r"(?:take a )?look (?:at|into) (?:this|it|my))",
    rf"(?:can|could) (?:an? {PLAINLY_HUMAN}|a person|"
    r"some\w+ real|\w+ from (?:support|your team)) (?:please )?"
    r"(?:help|assist|take over|answer)",
    rf"is there {HUMAN} (?:that |who )?i (?:can|could) (?:talk|speak|chat) (?:to|with)\b{HERE}",
    rf"{WISH}escalate(?: (?:this|it|that|my \w+))?(?: issue|"
    rf" problem)?(?: to {HUMAN})?{AND_NO_MORE}",
)
OPEN_TICKET = any_of(
    rf"{WISH}{OPEN} (?:an? |the |that |another )?{TICKET}(?! (?!{POLITE}|with (?:you|support))"
    r"(?:in|on|via|using|through|from|by|at|if|when|with|without|after|online|automatically|"
    r"template|type|field|form|queue|system)\b)",
    rf"(?:^|(?:i|we)(?: would)? )(?:want|need|like) an? {TICKET}(?: \w+ed)?{AND_NO_MORE}",
    rf"^(?:new {TICKET}|{TICKET} please)$",
)
UNWILLING = any_of(
    r"(?:not|never|no) (?:\w+ ){0,2}(?:want|need|open|create|raise)"
    r"(?: (?!i\b)\w+){0,5} (?:ticket|human|person|some\w+|any\w+|agent|support)",
    r"without|^do i|are you",
)
ELSEWHERE = any_of(
    r"(?:ticket|person|someone|somebody|people|agent|support) "
    rf"(?!{POLITE}|\w+ (?:your|support|customer|this))(?:in|at|via|using|through|from|on|if|when)",
    r"human (?:resources|readable|error|rights)|^(?:what|who|when|where|which|why|does|did)",
    r"(?:is|are|was) (?:great|good|bad|terrible)",
)
ABOUT_PEOPLE = any_of(
    r"tickets?|escalate|humans?|person|people|someone|somebody|staff|agent|representative|rep",
    r"support|customer service|your team|manager",
)
GIVES_DETAILS = any_of(r"about|regarding|because|my(?! behalf| name)|for (?!me|this|that|it)\w+")

TICKET_OF_MINE = any_of(
    rf"{MINE}(?: open| last| latest| support| recent)* (?:tickets?|support (?:case|request)s?)",
    r"(?:ticket|case)(?: number| no| id)? xref|^ticket (?:status|update)$",
    r"i have any(?: open)? tickets|the ticket(?: (?:i|you) (?:opened|raised|filed|created)| yet|$)",
)
TICKET_STATE = any_of(
    r"status|updates?|news|progress|happen\w+|going|where|check|show|list|yet|still|any\w*|look\w*",
    r"resolved|closed|answered|replied|reply|response|who|how is|what about|what are|^ticket xref$",
)
HINT = any_of(rf"{MINE}(?: \w+)? tickets?")
