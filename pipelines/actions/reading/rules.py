"""The phrasings of each request, over the output of `plain`.

A request is told from a question for the documents by whose case it is ("my order", not "an
order") and by what it asks (a state, not a method or a policy).
"""

import re

MINE = r"(?:my|our)"
GAP = r"(?: \w+){0,3}?"
LONG_GAP = r"(?: \w+){0,8}?"


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b(?:{pattern})\b" for pattern in patterns))


OPENING = re.compile(
    r"^(?:(?:hi|hello|hey|there|yo|ok|okay|so|well|um|and|also|but|then|now|just|please|kindly|"
    r"sorry|actually|thanks|thank you|ugh|no|yes|look|bot|quick question)\b ?)*"
)
QUESTION = re.compile(
    r"^(?:how|what|why|when|where|which|who|is|are|does|do|did|can|could|should|will|would)\b"
)
HOW_TO = _any(
    r"how (?:do|can|could|should|would|does|might) (?:i|we|you|one|a|an|the|my|users?|someone)",
    r"how to|(?:way|steps|instructions|procedure|process|guide) (?:to|for|of)",
    r"where (?:do|can|should|would) (?:i|we)|is it possible|what (?:do|should|can) (?:i|we) do",
    r"what (?:does|do)(?: \w+){1,8} mean",
)
IDLE_QUESTION = _any(
    r"^(?:\w+ ?){1,3}$",
    r"^(?:can|could|will|would) (?:you|someone|anyone)(?: please)? (?:help|check|look)",
    r"^what (?:do|should|can) (?:i|we|you) do|^what are my options",
    r"^how are you|going on|^can you tell me$",
)
CORRECTION = _any(r"sorry|oops|typo|actually|meant?|wrong|correct\w*|mistake|mistyped|instead")
REFERS_BACK = _any(r"it|that|this|still|again|tried|same|else|too|either|now|not (?:help|work)\w*")
SUPPOSING = _any(r"^if|what if|in case|what happens|suppose|in general|usually|typically|normally")

WARRANTY_WORD = r"(?:warranty|warranties|guarantee|warrantied)"
WARRANTY = _any(WARRANTY_WORD)
WARRANTY_POLICY = _any(
    r"void\w*|extend\w*|transfer\w*|regist\w+|policy|terms|conditions|renew\w*|buy|cost|price",
    rf"what(?: \w+){{1,6}} (?:cover|include|exclude)\w*|{WARRANTY_WORD} (?:card|document|work)",
    r"abroad|international\w*|overseas",
)
WARRANTY_OF_MINE = _any(
    rf"(?:{MINE}|mine|xref){LONG_GAP} {WARRANTY_WORD}",
    rf"{WARRANTY_WORD}{LONG_GAP} (?:{MINE}|mine|xref)",
    rf"(?:am i|are we|i am|do i|do we|have i|i have){GAP} {WARRANTY_WORD}",
    rf"{WARRANTY_WORD}{GAP} (?:do i have|have i got|i have)",
    rf"(?:i|we) (?:bought|got|purchased|own){LONG_GAP} {WARRANTY_WORD}",
    rf"{MINE}{GAP} still covered|xref{GAP} covered",
    rf"am i still covered|{MINE} coverage (?:end|expir)\w*",
)
# These are about the asker's product only if they have one.
WARRANTY_STATE = _any(
    r"(?:it|this|that|they|one)(?: is)?(?: still)? (?:under|"
    rf"in|within|out of)(?: the)? {WARRANTY_WORD}",
    rf"still{GAP} {WARRANTY_WORD}",
    rf"{WARRANTY_WORD}{GAP} (?:still|left|remaining|expired|status|check)",
    rf"^(?:check|look up)(?: the)? {WARRANTY_WORD}$",
    rf"^is the{GAP} (?:under|in|out of) {WARRANTY_WORD}$",
    rf"when (?:does|will|did) (?:the|it is) {WARRANTY_WORD} (?:end|expire|run out)",
    rf"is (?:it|this|that)(?: still)? covered(?: (?:by|under)(?: the)? {WARRANTY_WORD})?$",
    rf"^is {MINE}{GAP} covered$",
    rf"(?:will|does|would) (?:the )?{WARRANTY_WORD} cover (?:it|that|this)$",
)
WHAT_IT_COVERS = _any(r"covers?|includes?|applies|apply|comes? with")
ACCIDENT = _any(
    r"accident\w*|drop\w*|fell|knocked|spil\w+|water|liquid|wet|coffee|crack\w*|smash\w*",
    r"shatter\w*|chewed|(?:sat|stepped) on",
)

ORDER_WORD = r"(?:orders?|packages?|parcels?|delivery|deliveries|shipments?|purchases?|stuff)"
ORDER_OF_MINE = _any(
    rf"{MINE}(?: \w+){{0,2}}? {ORDER_WORD}|{ORDER_WORD}(?: number| no| id)?(?: is)? xref",
    r"(?:i|we)(?: have| just)? (?:ordered|placed an order)",
    rf"{ORDER_WORD} (?:that )?i (?:placed|made)",
    rf"^(?:check |track )?(?:the )?{ORDER_WORD} (?:status|tracking|update)(?: please)?$",
    rf"^(?:where is|track)(?: the)? {ORDER_WORD}$",
)
ORDER_STATE = _any(
    r"where|status|track\w*|updates?|news|eta|late|delayed|missing|stuck|lost|waiting|check|yet",
    r"ship|ships|shipped|dispatch\w*|sent|deliver|delivered|arriv\w+|com(?:e|ing)|came|expect",
    r"(?:get|be) (?:here|there)|(?:on|is) (?:the|it is) way",
    r"show\w*|turned up|list|look (?:up|into)",
    r"happen(?:ed|ing)|going on|up with|taking|(?:not|never) (?:received|got\w*|here)",
    r"when (?:will|do|can|should) i (?:get|receive|have)|gone out|left the|progress|what are",
    rf"^(?:{MINE} )?{ORDER_WORD}(?: number| no| id)?(?: is)?(?: xref)?$",
)
ORDER_POLICY = _any(
    r"cancel\w*|change|modify|edit|return\w*|refund\w*|exchange|invoice|receipt|address|cost|fees?",
    r"(?:can|could|may) (?:i|you|we) (?:have|get|ship|send|"
    r"deliver|pick|add|split)(?! an update| the status)",
    rf"(?:can|could) {MINE}|{MINE} (?:court|restraining|sort|work|money) order",
    r"do you (?:ship|deliver)",
)
SHIPPING_OF_MINE = _any(
    rf"(?:has|have|did) (?:{MINE}{GAP}|it|xref) (?:been )?(?:ship|shipped|dispatched)",
    rf"when (?:will|does|is) (?:{MINE}{GAP}|it|"
    r"xref) (?:ship|arrive|arriving|be delivered|get here)",
    rf"(?:{MINE}{GAP}|xref) (?:still )?(?:has not|never|"
    r"did not) (?:arrived?|shipped|been delivered)",
)
WHEREABOUTS = _any(r"(?:where is|status of|status for|status|track|check|look up|update on) xref")

ITEM = r"(?:product|item|device|unit|one|thing|purchase|goods|gadget|package|order|parcel)s?"
FAULT = r"(?:defective|faulty|broken|damaged|cracked|dead|doa|busted|smashed|shattered|dented)"
COMPLAINT = _any(
    rf"(?:received|got|bought|have|sent me|shipped me|sold me|was sent) (?:an? |some )?{FAULT}",
    rf"(?:{MINE}|the|this|it|mine|xref){LONG_GAP} (?:is|"
    r"was|are|were|arrived|came|seems?|looks?|got|"
    r"turned up|showed up|appears)(?: to be| \w+ly|"
    rf" all| already| now| just)? (?:{FAULT}|in pieces)",
    rf"(?:{MINE}|the|this|it|mine|xref){LONG_GAP} (?:broke|died|malfunction\w+|fell apart|"
    r"(?:stopped|quit|not|no longer) (?:work|works|"
    r"working|functioning)(?: anymore| any more| at all|"
    r" properly| today| yesterday| after.*| and .*| please.*)?$|has an? (?:defect|fault|crack))",
    rf"^(?:{FAULT} {ITEM}|{ITEM} (?:is |arrived |came )?{FAULT})",
    r"(?:i|we)(?: have| just| accidentally)* (?:dropped|broke|cracked|smashed|spilled|spilt)",
    r"(?:something(?: is)? wrong|"
    rf"(?:problem|issue|trouble)s?) with (?:{MINE}|the|an?)(?: new)? {ITEM}",
    r"(?:make|file|start|open|submit) a warranty claim|claim (?:the |my |on )?warranty",
)
UNNAMED_PRODUCT = _any(
    rf"(?:{MINE}|the|this|an?|some)(?: new| \w+ed| {FAULT})? {ITEM}|^{ITEM}|{FAULT} {ITEM}",
    r"^(?:it|mine|this)(?= (?:is|was|has|does|just|arrived|came|broke|died|stopped))",
    r"(?:dropped|broke|cracked|smashed|on|over) it|what (?:i|you) (?:received|got|sent)|claim",
)
TROUBLE = _any(
    rf"{FAULT}|(?:is|does|did|will|can|has|are|still) not|never|keeps?|stopped|broke|died|fail\w*",
    r"errors?|problem|issue|stuck|drop\w+|spil\w+|crack\w*|(?:something|is) wrong",
    rf"^{MINE}(?! (?:serial|order|name|email|bad))",
)

HUMAN = (
    r"(?:(?:an?|the|your|some|one of your) )?(?:real |live |actual |human |support |customer )*"
    r"(?:humans?(?: being)?|person|people|someone|somebody|anyone|agents?|representative|rep|"
    r"operator|manager|supervisor|staff(?: member)?|"
    r"member of staff|employee|advisor|support(?: team)?|"
    r"service|team|admin|moderator|mod)(?: (?:real|else|human))?"
)
# "Someone at the tax office" is not somebody here.
HERE = (
    r"(?: (?:from|in|at|on) (?:your|the|customer|tech) ?(?:support|service|team|staff|company)+"
    r"| (?:from|in|at) support)?(?! (?:at|from|in|on|"
    r"using|via|through|with|of|if|when|during|by)\b)"
)
ONLY = r"(?: (?:please|now|here|instead|asap|already|thanks|right now|to help(?: me)?|for this))*$"
TICKET_WORD = r"(?:(?:support|help|new|service) )*(?:ticket|support (?:case|request))"
OPEN = r"(?:open|create|raise|file|log|submit|make|start|put in)(?: up)?(?: me)?"
WISH = (
    r"(?:^|(?:can|could|would|will|may) (?:you|i|we) |(?:i|we)(?: would| really| just| still)* "
    r"(?:want|need|like|love|prefer|demand|have|wish)(?: you)? to |^(?:want|need) to |please |"
    r"let me |lets |i would rather |go ahead and |then |just )(?:please |just |maybe )*"
)
PERSON = _any(
    rf"(?:{WISH}|^how (?:do|can) i |(?:way|possible) to )(?:talk|speak|chat)(?: directly)? "
    rf"(?:to|with) {HUMAN}\b{HERE}",
    rf"{WISH}(?:(?:connect|transfer|pass|hand|put|forward|send|refer) (?:me|this|it)"
    rf"(?: over| through| on| in touch| in contact)? (?:to|with)|get me|give me) {HUMAN}\b{HERE}",
    r"(?:^|(?:i|we)(?: \w+)? )(?:want|need|like|prefer|"
    r"demand)(?: help from)? (?!support|service|the)"
    rf"{HUMAN}(?:{ONLY}| to (?:help|look|call|contact|talk|speak|check) )",
    r"^(?:(?:can|could|may) i (?:please )?(?:get|have|reach) |"
    r"get )?(?!the|people|team|service|admin|"
    rf"support$|anyone$){HUMAN}{ONLY}",
    rf"(?:can|could) {HUMAN}{HERE} (?:please )?(?:call me|contact me|get back to me|"
    r"(?:take a )?look (?:at|into) (?:this|it|my))",
    r"(?:can|could) an? (?:real |actual |live )?(?:human|"
    r"person) (?:please )?(?:help|take over|answer)",
    rf"is there {HUMAN} (?:that |who )?i (?:can|could) (?:talk|speak|chat) (?:to|with)\b{HERE}",
    rf"{WISH}escalate(?: (?:this|it|that|my \w+))?(?: issue| problem)?(?: to {HUMAN})?{ONLY}",
)
OPEN_TICKET = _any(
    rf"{WISH}{OPEN} (?:an? |the |that |another )?{TICKET_WORD}"
    r"(?! (?:in|on|via|using|through|from|by|at|if|when|without|after|online|automatically|"
    r"template|type|field|form|queue|system|with (?!your?|support))\b)(?! with (?!you|support))",
    r"(?:^|(?:i|we)(?: would)? )(?:want|need|"
    rf"like) an? {TICKET_WORD}(?: opened| raised| created)?{ONLY}",
    rf"^(?:new {TICKET_WORD}|{TICKET_WORD} please)$",
)
DETAILS = _any(r"about|regarding|because|my|for (?!me|this|that|it)\w+|broken|not")
UNWILLING = _any(r"(?:not|never|no) (?:\w+ ){0,2}(?:want|need|open|create|raise)|without|^do i")
ABOUT_TICKETS = _any(r"tickets?|escalate|human|person|someone|somebody|staff|agent|support")

TICKET_OF_MINE = _any(
    rf"{MINE}(?: open| last| latest| support| recent)* (?:tickets?|support (?:case|request)s?)",
    r"(?:ticket|case)(?: number| no| id)? xref",
    r"^ticket (?:status|update)$|i have any(?: open)? tickets",
    r"the ticket(?: (?:i|you) (?:opened|raised|filed|created|made)| yet|$)",
)
TICKET_STATE = _any(
    r"status|updates?|news|progress|happen\w+|going|where|check|show|list|yet|still|any\w*|look\w*",
    r"resolved|closed|answered|replied|reply|response|who|how is|what about|what are|^ticket xref$",
)

SKY = r"(?:hot|cold|warm|humid|windy|chilly|sunny|cloudy|raining|snowing|rainy|freezing)"
ASKING = r"^(?:(?:can|could) you |do you know |tell me |give me |show me |check |get |please )*"
WEATHER = re.compile(
    ASKING
    + r"(?:(?:(?:what|how)(?: is| will| about| does)? )?(?:the |todays |tomorrows )?(?:current )?"
    r"(?:weather|wether|whether)(?: forecast| report)?|(?:what is )?(?:the )?(?:current )?"
    r"(?P<vague>forecast|temperature|temp)|"
    rf"how {SKY} (?:is it|will it be|it is)|(?:is it|will it be) {SKY}|"
    r"(?:will it|is it going to) (?:rain|snow)|how many degrees is it)"
    r"(?: (?:is|be|like|look|looking|going to be|outside|over))*(?: (?:in|for|at) (?P<place>.+))?$"
)
PLACE_THEN_WEATHER = re.compile(
    r"^(?:(?:weather (?P<after>\w+(?: \w+)?))|(?P<before>\w+(?: \w+)?) weather)(?: forecast)?$"
)
WHEN = re.compile(
    r" (?:(?:for )?(?:today|tomorrow|tonight)|right now|now|currently|these days|at the moment|"
    r"lately|this (?:morning|afternoon|evening|week|weekend)|please|thanks|atm|rn)\b"
)
NOT_A_PLACE = _any(
    rf"^(?:{MINE}|your|an?|this|that|here|there|which|nice|bad|good|great|cold|hot|lovely)",
    r"room|house|home|office|mode|settings?|data|api|app|widget|sensor|alerts?|resistan\w+|proof",
)

WARRANTY_HINT = _any(rf"(?:{MINE}|xref){GAP} (?:{WARRANTY_WORD}|serials?)|(?:do|did) i (?:own|buy)")
ORDER_HINT = _any(
    rf"{MINE}{GAP} (?:orders?|parcels?|delivery|shipments?)|order xref|i order(?:ed)?"
)
WEATHER_HINT = _any(r"weather|umbrella|raining|snowing|(?:rain|snow|degrees) in")
SUM_HINT = re.compile(
    r"^(?=.*\b\d+\b.*\b\d+\b).*\b(?:calculate|total|sum|percent|times|each|split|altogether)\b"
)
TICKET_HINT = _any(
    rf"{MINE}(?: \w+)? tickets?|(?:need|want|get)(?: \w+){{0,2}} (?:human|real person)"
)

YES = r"(?:yes+|yeah?|yep|yup|ya|yas|yse|y|sure|absolutely|definitely|of course|si|sí|oui|ja|sim)"
ASSENT = (
    rf"(?:{YES}|ok|okay|k|alright|all right|fine|please|"
    r"do (?:it|that|so)|do|go ahead|go for it|go on|"
    r"why not|(?:that|it) (?:would|d) (?:be \w+|help)|thatd be \w+|sounds (?:good|great)|good idea|"
    rf"i would (?:like|love|appreciate) (?:that|it|one)|{OPEN} (?:it|one)|lets do (?:it|that)|"
    r"if you (?:could|can|would)|i do|i would|i guess|i think so|for me)"
)
ONLY_ASSENT = re.compile(rf"{ASSENT}(?: {ASSENT})*+(?: thanks| thank you)?")
FAREWELL = re.compile(r"(?:ok|okay|k|alright|all right|fine|sounds \w+) thank.*|for me")
STARTS_WITH_YES = re.compile(rf"(?:(?:oh|ok|okay|well|um|actually|hmm) )*{YES}\b")
RESERVATION = _any(
    r"no|nah|but|wait|later|first|anyway|fixed|solved|never ?mind|not (?:now|yet|really|sure)",
    r"do not (?:open|need|want|bother|worry)|how|what|why|where",
)
REFUSAL = re.compile(
    r"(?:(?:oh|ok|okay|well|um|actually|hmm|yeah|thanks|thank you|but|please) )*"
    r"(?:no+|nope|nah|n|non|nein|not (?:now|yet|really|right now|needed|necessary|today)|"
    r"never ?mind|nvm|cancel(?: that| it)?$|forget it|maybe later|"
    r"(?:i am|all|it is|that is) (?:good|fine|ok|okay|set)$|"
    r"(?:i )?do not(?:$| (?:bother|open|need|want|worry))|leave it|i will pass)\b"
)
ORDINALS = {
    "first": 0, "1": 0, "1st": 0, "former": 0, "second": 1, "2": 1, "2nd": 1, "third": 2, "3": 2,
    "3rd": 2, "4": 3, "5": 4, "last": -1, "latter": -1,
}  # fmt: skip
FILLERS = (
    "and what how about the my a an it is was one that this i meant mean sorry oops no not wait oh "
    "actually for of please thanks number serial order typo correct right wrong should be xref try "
    "other too also then instead here you go ok okay yes correction made gave real bad check both"
)
