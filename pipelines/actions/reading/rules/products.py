"""Warranties and complaints."""

from pipelines.actions.reading.rules.common import GAP, LONG_GAP, MINE, any_of

COVER = r"(?:warranty|warranties|guarantee|warrantied)"
WARRANTY_POLICY = any_of(
    r"void\w*|extend\w*|transfer\w*|regist\w+|policy|terms|conditions|renew\w*|cost|price",
    r"(?<!did i )buy",
    rf"what(?: \w+){{1,6}} (?:cover|include|exclude)\w*|{COVER} (?:card|document|work)",
    rf"abroad|international\w*|overseas|receipt|(?:you|a|any) guarantee|{COVER} claims?",
)
WHAT_IT_COVERS = any_of(r"covers?|includes?|applies|apply|comes? with|(?:the|an?) xref")
HOW_LONG = any_of(
    rf"how long (?:is|does|will) {MINE}(?P<named>{GAP}) {COVER}",
    rf"when (?:does|will) {MINE}(?P<also_named>{GAP}) {COVER} (?:end|expire|run out)",
)
ABOUT_COVER = any_of(rf"{COVER}|covered")
WARRANTY_OF_MINE = any_of(
    rf"(?:{MINE}|mine|xref){LONG_GAP} {COVER}|{COVER}{LONG_GAP} (?:{MINE}|mine|xref)",
    rf"(?:am i|are we|i am){GAP} {COVER}|(?:do|have) (?:i|we)(?: still)? (?:have|got){GAP} {COVER}",
    rf"{COVER}{GAP} (?:do i have|have i got|i have)",
    rf"(?:i|we) (?:bought|got|purchased|own){LONG_GAP} {COVER}",
    rf"{MINE}{GAP} still covered|xref{GAP} covered|am i still covered",
    rf"{MINE} cover(?:age)? (?:end|expir|laps|run|last|still|valid)\w*",
)
# These are about the asker's product only if they have one.
WARRANTY_STATE = any_of(
    rf"(?:it|this|that|they|one)(?: is)?(?: still)? (?:under|in|within|out of)(?: the)? {COVER}",
    rf"still{GAP} {COVER}|{COVER}{GAP} (?:still|left|remaining|expired|status|check|lookup)",
    rf"^(?:check|look up)(?: the)? {COVER}$|^is{GAP} (?:under|in|out of) {COVER}$",
    rf"when (?:does|will|did) (?:the|it is) {COVER} (?:end|expire|run out)",
    rf"(?:is (?:it|this|that|{MINE}{GAP})|am i)(?: still)? covered"
    rf"(?: for| until| (?:by|under)(?: the)? {COVER})?$",
    rf"(?:will|does|would) (?:the )?{COVER} cover (?:it|that|this)$",
    rf"^when did i (?:buy|purchase) (?:it|{MINE}(?: \w+){{1,3}})$",
)
WARRANTY_HINT = any_of(rf"(?:{MINE}|xref){GAP} {COVER}")
POSSESSIONS = any_of(
    r"^(?:what|which) (?:products?|devices?) (?:do i (?:own|have)|have i (?:bought|got|regist\w+))",
    r"^(?:(?:list|show(?: me)?|what are) my (?:registered )?(?:products|devices)|what do i own)$",
    r"^what (?:is|are) my(?: \w+)? serials?(?: numbers?)?$",
)

ITEM = r"(?:product|item|device|unit|one|thing|purchase|goods|gadget|package|order|parcel)s?"
FAULT = r"(?:defective|faulty|broken|damaged|cracked|dead|doa|busted|smashed|shattered|dented)"
COMPLAINT = any_of(
    rf"{FAULT}|broke|died|malfunction\w+|(?:fell|falling) apart|in pieces|(?:acting|playing) up",
    r"an? (?:defect|fault|crack|dent|dud|lemon)",
    # With more said ("not working with my router"), troubleshooting pages serve better.
    r"(?:stopped|quit|not|no longer|never) (?:work|works|worked|working|functioning)"
    r"(?: anymore| any more| at all| properly| right| today| yesterday| (?:after|and|please) .*)?$",
    r"(?:i|we)(?: have| just| accidentally)* (?:dropped|spilled|spilt)",
    rf"(?:wrong|problems?|issues?|trouble) with (?:{MINE}|the|an?)(?: \w+){{1,2}}(?: i \w+)?$",
    r"(?:make|file|start|open|submit) a warranty claim|claim (?:the |my |on )?warranty",
)
UNNAMED_PRODUCT = any_of(
    rf"(?:{MINE}|the|this|an?|some)(?: new| \w+ed| {FAULT})? {ITEM}|^{ITEM}|{FAULT} {ITEM}",
    r"^(?:it|mine|this)(?= (?:is|was|has|does|just|arrived|came|broke|died|stopped))",
    r"(?:dropped|broke|cracked|smashed|on|over) it|warranty claim|a (?:dud|lemon)",
    r"(?:what|something) (?:i|you) (?:received|got|sent|bought|ordered|sold)",
)
ACCIDENT = any_of(
    r"accident\w*|drop\w*|fell(?! apart)|knocked|spil\w+|water|liquid|wet|crack\w*|smash\w*",
    r"shatter\w*|chewed|(?:sat|stepped) on",
)
MISHAP = any_of(
    r"(?:i|we)(?: have| just| accidentally)* (?:dropped|spilled|spilt|cracked|smashed|knocked)",
    rf"(?:it|{MINE}{GAP}) (?:fell|got wet)",
)
ON_ARRIVAL = any_of(r"arrived?|came|received|delivered|out of the box")
UNSOLVED = any_of(
    r"(?:(?:that|this) (?:did|has)|that does|it did) not (?:help|work|fix|solve)\w*"
    r"(?: it| either)?",
    r"i(?: have)?(?: already)? (?:tried|did|done) (?:all )?(?:that|this|it)(?: already)?"
    r"(?: (?:and|but)? ?(?:it|still|no|nothing|same)(?: \w+){0,5})?",
    r"(?:it )?(?:is )?still (?:\w+ing|\w+[^s ]s|broken|the same|(?:does |will )?not \w+)",
    r"(?:still )?no (?:luck|change|joy)|same problem",
)
TROUBLE = any_of(
    COMPLAINT.pattern,
    r"(?:is|does|did|will|can|has|are|still) not|never|keeps?|stopped|fail\w*|errors?|problem",
    r"issue|stuck|drop\w+|spil\w+|fell|(?:something|is) wrong",
    rf"^{MINE}(?! (?:serial|order|name|email|bad|warranty))",
)
