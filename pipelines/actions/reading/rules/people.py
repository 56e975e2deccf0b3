"""Asking for a person, and after a ticket."""

from pipelines.actions.reading.rules.common import MINE, any_of

KIND = r"(?:(?:real|live|actual|human|support|customer|tech|technical|service) )"
STAFF = (
    r"(?:humans?(?: being)?|person|people|someone|somebody|anyone|anybody|agents?|representative|"
    r"rep|operator|manager|supervisor|staff(?: member)?|member of (?:\w+ )?(?:staff|team)|employee|"
    r"advis[eo]r|support(?: team)?|service|(?<=customer )care|team(?: member)?|admin|moderator|mod|"
    r"technician|engineer|specialist|expert|colleagues?|boss|help ?desk|whoever is in charge)"
)
HUMAN = (
    rf"(?:(?:an?|the|your|some|one of (?:your|the)) )?{KIND}{{0,3}}{STAFF}"
    r"(?: (?:real|else|human|of yours))?"
)
PLAINLY_HUMAN = (
    rf"(?:(?:real|live|actual) {KIND}?(?:person|people|agent|human|rep|representative|employee)|"
    r"some(?:one|body) real|humans?(?! (?:resources?|readable|error|rights|in the loop)))"
)
POLITE = r"if (?:possible|you|i|that|so)|in (?:person|here|charge|my name)|on my behalf|at once"
# "Someone at the tax office" is not somebody here.
HERE = (
    r"(?: (?:from|in|at|on) (?:your|the(?= team| support| staff)|customer|tech|support|billing|"
    r"sales|th(?:is|at)(?: one)?$|the (?:phone|line)|here)(?: support| service| team| staff| side|"
    rf" company)*+)?(?! (?!{POLITE})(?:at|from|in|on|using|via|through|with|of|if|when|"
    r"during|by|as)\b)"
)
AND_NO_MORE = (
    r"(?: (?:please|now|here|instead|asap|already|thanks|right now|help|assistance|support|needed|"
    r"involved|(?:for|on|with) (?:this|me)|at this point|not (?:an? |this )?\w*bot))*$"
)
SEES_TO_IT = (
    r"(?:(?:call|contact|email|phone|ring|message) me|get (?:back to me|in touch)|reach out|"
    r"take (?:over|a look)|step in|follow up|"
    r"(?:look (?:at|into)|review|handle|check) (?:this|it|my (?:case|problem|issue)))"
)
TICKET = (
    r"(?:(?:support|help|new|service) ){0,3}(?:ticket|support (?:case|request)|case(?= for me|$))"
)
OPEN = r"(?:open|create|raise|file|log|submit|make|start|put in)(?: up)?(?: me)?"
WISH = (
    r"(?:^|(?:can|could|would|will|may) (?:you|i|we) |(?:i|we)(?: would| really| just| still)* "
    r"(?:want|need|like|love|prefer|demand|have|wish)(?: you)? to |^(?:want|need) to |please |"
    r"let me |lets |i would rather |go ahead and |then |just |kindly |possible to )"
    r"(?:please |just |maybe ){0,3}"
)
PERSON = any_of(
    rf"(?:{WISH}|^how (?:do|can) i |(?:way|possible|able) to )"
    r"(?:talk|speak|chat|deal|complain|discuss \w+|have a \w+|\w+ a complaint)(?: directly)? "
    rf"(?:to|with) {HUMAN}\b{HERE}",
    rf"{WISH}(?:(?:connect|transfer|pass|hand|put|forward|send|refer|switch|route|report|flag|log|"
    r"assign|raise)(?: me| (?:this|it)(?! to some)(?: as an? \w+)?| my (?:question|case|issue|"
    r"problem|request))?(?: over| through| on| up| in touch| in contact)? (?:to|with|for)|"
    r"get me|give me|"
    rf"(?:be|get) (?:connected|transferred|put through|in touch) (?:to|with)) {HUMAN}\b{HERE}",
    rf"{WISH}(?:contact|reach|ask|call|get(?: hold of)?|have) (?!the|people|team|service|admin)"
    rf"{HUMAN}{AND_NO_MORE}",
    rf"(?:^|you |please )(?:ping|tag|notify|alert|page|fetch|involve|(?:loop|bring) in) {HUMAN}"
    rf"(?: about (?:this|it))?{AND_NO_MORE}",
    rf"(?:{WISH}(?:ask|get|have|let)|^can|^could|^would|i (?:\w+ )?(?:need|want|like)) "
    rf"(?!the (?!support|team)){HUMAN}"
    rf"(?: (?:from|at|in|on)(?: \w+){{1,3}}?)?(?: to| please)? {SEES_TO_IT}",
    rf"{WISH}(?:ask|get|have) {HUMAN}(?: to)? help (?:me|with)",
    rf"(?:^|(?:i|we|this)(?: \w+){{0,2}} )(?:want|needs?|like|prefer|demand)(?: help from)? "
    rf"(?!support|service|the){HUMAN}(?:{AND_NO_MORE}| to (?:help|look|call|contact|talk|speak) )",
    rf"(?:want|need|get|getting|reach|is there|go to)(?: \w+){{0,3}} {PLAINLY_HUMAN}"
    rf"(?:{AND_NO_MORE}| (?:to|in|there|i can|i could|who|that)\b)",
    rf"^(?:are there |is there |is |are )?(?:(?:any|an?) (?:{PLAINLY_HUMAN}|staff|mod|moderator|"
    r"agent|admin)s?|\w+ from (?:support|(?:the|your) team)) "
    r"(?:around|here|there|online|available)$",
    r"^(?:no more|enough(?: of| with)?(?: the| this)?|i do not want(?: to \w+ \w+)? an?) "
    rf"(?:\w*bots?|machine){AND_NO_MORE}",
    rf"{WISH}(?:call me(?: back)?|(?:have|get|request) a call ?back|live chat){AND_NO_MORE}",
    rf"(?:want|like|need) to (?:file|make|lodge|raise) a (?:formal )?complaint{AND_NO_MORE}",
    rf"^(?:(?:an?|your) )?(?:{KIND}{{1,3}}{STAFF}|humans?(?: being)?|person|someone|somebody|agent|"
    rf"representative|rep|operator|manager|supervisor|staff|mod|moderator|support(?= please))"
    rf"{AND_NO_MORE}",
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
    rf"{WISH}(?:get|have) an? {TICKET} (?:going|opened|raised|started|created){AND_NO_MORE}",
    rf"^(?:new {TICKET}|{TICKET} please)$",
)
UNWILLING = any_of(
    r"(?:not|never|no) (?:\w+ ){0,2}(?:want|need|open|create|raise)"
    r"(?: (?!i\b)\w+){0,5} (?:ticket|human|person|some\w+|any\w+|agent|support)",
    r"without|^do i|^why would|are you|(?:not|no need to) escalate",
    r"no (?:\w+ )?(?:tickets?|humans?|person|agent)(?: needed| please|$)",
)
NOT_A_REQUEST = any_of(
    r"(?:ticket|person|someone|somebody|people|agent|support) "
    rf"(?!{POLITE}|\w+ (?:your|support|customer|this))(?:in|at|via|using|through|from|on|if|when)",
    r"human (?:resources|readable|error|rights)|^(?:what|who|when|where|which|why|does|did)",
    r"(?:is|are|was) (?:great|good|bad|terrible)",
    # To an embedding, a refusal means much the same as the request.
    r"(?:do not|rather not|no need|no longer|never)",
)
ABOUT_PEOPLE = any_of(
    r"tickets?|escalate|humans?|person|people|someone|somebody|staff|agent|representative|rep",
    r"support|customer (?:service|care)|(?:your|the) team|manager|supervisor|colleagues?|employee",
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
