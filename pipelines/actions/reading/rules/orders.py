from pipelines.actions.reading.rules.common import GAP, MINE, any_of

ORDER = r"(?:orders?|packages?|parcels?|delivery|deliveries|shipments?|purchases?|stuff|things)"
# "My delivery" is an order, but "my delivery stream" is a stream.
AS_A_NOUN = (
    r"(?=$| (?:is|was|are|were|has|have|had|did|does|will|still|yet|status|number|no|id|xref|from|"
    r"of|that|i|it|going|doing|been|be|get|ship\w*|"
    r"arriv\w+|come|coming|came|never|not|on|at|for|to|"
    r"and|now|today|please|already|late|delayed|delivered|dispatched|sent|got|gone|seems?|says|"
    r"shows?|went|left|leave|turn|show|taking|stuck|lost|"
    r"missing|just|finally|out|so|but|where|when|thanks)\b)"
)
NUMBERED = any_of(rf"(?<!\bi )(?<!we )(?<!to )(?<!you ){ORDER}(?: number| no| id)?(?: is)? xref")
OF_MINE = any_of(
    rf"{MINE}(?: \w+){{0,2}}? {ORDER}{AS_A_NOUN}",
    r"(?:i|we)(?: have| just)? (?:ordered|placed an order)",
    r"(?:like|want|need) to (?:check(?: on)?|track) an order$",
    rf"{ORDER} (?:that )?i (?:placed|made)|^(?:where is|track)(?: the)? {ORDER}$",
    rf"^(?:check |track )?(?:the )?{ORDER} (?:status|tracking|update)(?: please)?$",
)
STATE = any_of(
    r"where|status|track\w*|updates?|news|eta|late|delayed|missing|stuck|lost|waiting|check\w*|yet",
    r"ship|ships|shipped|dispatch\w*|sent|deliver|delivered|arriv\w+|come(?! with)|coming|came",
    r"(?:get|be) (?:here|there)|(?:on|is) (?:the|it is) way|show\w*|turn\w* up|list|expect",
    r"happen(?:ed|ing)|going on|up with|taking|(?:not|never) (?:received|got\w*|here)|nothing",
    r"when (?:will|do|can|should) i (?:get|receive|have)|gone out|left the|leave|progress|what are",
    rf"look (?:up|into)|help with|(?:^|about |how is ){MINE} {ORDER}(?: doing| going)?$",
)
POLICY = any_of(
    r"cancel\w*|change|modify|edit|return\w*|refund\w*|exchange|invoice|receipt|address|cost|fees?",
    r"(?:can|could|may) (?:i|you|we) (?:have|get|ship|send|deliver|pick|add|split)"
    r"(?! (?:an?|the) (?:update|status|tracking|eta))",
    rf"(?:can|could) {MINE}|do you (?:ship|deliver)",
    r"(?:court|restraining|sort|work|money|npm|python|software) (?:order|package)s?",
)
# These are about an order only if the asker has one, of the thing that they name.
SHIPPING = any_of(
    rf"(?:has|have|did) (?:{MINE}{GAP}|it|xref) (?:been )?(?:ship|shipped|dispatched)",
    rf"when (?:will|does|is) (?:{MINE}{GAP}|it|"
    r"xref) (?:ship|arriv\w+|be delivered|get here|com\w+)",
    rf"(?:{MINE}{GAP}|xref) (?:still )?(?:has not|never|"
    r"did not) (?:arrived?|shipped|been delivered)",
    rf"(?:where is|where are|waiting (?:on|for)|not received|never (?:got|received)) {MINE}"
    r"(?: \w+){1,2}$",
    r"^what (?:did|have) i order(?:ed)?$",
)
UNNAMED_ORDER = any_of(rf"it|{ORDER}|ordered|items?|products?|things?")
WHEREABOUTS = any_of(r"(?:where is|status|track|check|look up|update|eta)(?: of| for| on)? xref")
HINT = any_of(rf"{MINE}{GAP} {ORDER}{AS_A_NOUN}|i ordered")
