"""Tells abuse from an angry question."""

import re

from knowledge.terms import terms

_MILD = r"(?:god)?damn\w{0,3} | dammit | crap\w{0,2} | bloody | hell | wtf"
_SWEARING = rf"""
    {_MILD} | \w{{0,8}}f[u*]{{1,6}}[c*]{{0,3}}[k*]{{1,3}}\w{{0,8}} | fck\w* | f\ off
    | \w{{0,8}}sh[i*]t\w* | stfu | piss\w* | bollocks | screw(?=\ (?:you|u|off|this))
    | sucks?(?!\ (?:in|up|air))
"""
_NAMES = r"""
    (?: idiot | moron | imbecil | stupid | dumb | retard | bitch | douche | scum )\w*
    | (?: loser | jerk | fool | bastard | (?:ass|arse)(?:hole|hat|wipe)? | jackass | dick(?:head)?
        | prick | tosser | knob(?:head|end) | cunt | twat | wanker | whore | slut
        | cretin | nitwit )s?
"""
_SLIGHTS = r"""
    useless | worthless | pathetic | garbage | trash | rubbish | junk | ugly | lame | terrible
    | awful | horrible | annoying | incompetent | hopeless | brainless | clueless | worst | liar
    | disgusting | creepy | boring | crazy | silly | thick | fat | lousy | nasty
    | daft | dense | inept | witless | mindless | hideous | vile | evil
    | freak | clown | pig | stinky
"""
_OBSCENE = re.compile(rf"\b(?:{_SWEARING}|{_NAMES})(?!\w)", re.I | re.X)
_OUTBURST = re.compile(
    rf"(?:\b(?:what\ a\ )?(?:piece|pile|load)\ of\ |\bthe\ (?=hell\b|fuck\b))?{_OBSCENE.pattern}",
    re.I | re.X,
)
_AT_THE_BOT = re.compile(
    rf"""\b(?:
        (?: you(?:[’']?re|\ are|\ r)? | u(?:\ r|\ are)? | ur | (?:this\ )?bot\ is )
            (?:\ (?:an?|so|such|just|really|very|pretty|quite|the|totally|being|piece\ of)){{0,5}}
            \ (?:{_NAMES}|{_SLIGHTS}|{_SWEARING})
        | (?:{_NAMES}|{_SLIGHTS}|{_SWEARING})\ (?:bot|robot|chatbot)
        | (?:{_SWEARING}|hate)\ (?:you|u|off|yourself)
        | shut\ (?:the\ \w+\ )?up | kill\ yourself | go\ (?:and\ )?die | drop\ dead
    )(?!\w)""",
    re.I | re.X,
)
_MILDLY = re.compile(rf"\b(?:{_MILD})\b", re.I | re.X)
# It may name the insult that it is for, up to the end of its clause.
_APOLOGY = re.compile(
    r"\b(?:i[’']?m |i am |i )?(?:so |very |really )?(?:sorry|apologi[sz]e|apologies|forgive me)\b"
    r"(?: (?:for|about|to|that i|i (?=called|said|was))[^,.!?;]{0,60})?[,.!]*",
    re.I,
)


def is_aimed_at_the_bot(text: str) -> bool:
    return bool(_AT_THE_BOT.search(text))


def is_obscene(text: str) -> bool:
    """A mild oath on its own is only frustration."""
    return bool(_OBSCENE.search(_MILDLY.sub("", text)))


def without_abuse(text: str) -> str:
    """What remains to be answered, or nothing if that is no more than stray words."""
    rest = " ".join(_OUTBURST.sub(" ", _AT_THE_BOT.sub(" ", text)).split())
    return rest if terms(rest) else ""


def without_apology(text: str) -> str:
    return _APOLOGY.sub("", text).strip()


def is_apology(text: str) -> bool:
    """An apology and no more."""
    return bool(_APOLOGY.search(text)) and not terms(without_apology(text))
