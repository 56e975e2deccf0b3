"""Tells abuse from an angry question."""

import re

from knowledge.terms import terms

_SWEARING = r"""
    \w*f+[u*]+[c*]*[k*]+\w* | fck\w* | f\ off | \w*sh[i*]t\w* | crap\w* | \w*damn\w* | bloody | hell
    | wtf | stfu | piss\w* | bollocks | screw(?=\ (?:you|u|off|this)) | sucks?(?!\ (?:in|up|air))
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
            (?:\ (?:an?|so|such|just|really|very|pretty|quite|the|totally|being|piece\ of))*
            \ (?:{_NAMES}|{_SLIGHTS}|{_SWEARING})
        | (?:{_NAMES}|{_SLIGHTS}|{_SWEARING})\ (?:bot|robot|chatbot)
        | (?:{_SWEARING}|hate)\ (?:you|u|off|yourself)
        | shut\ (?:the\ \w+\ )?up | kill\ yourself | go\ (?:and\ )?die | drop\ dead
    )(?!\w)""",
    re.I | re.X,
)
_SORRY = re.compile(
    r"\b(?:sorry|apologi[sz]e|apologies|forgive me)\b(?P<what_for>\W+(?:for|about|that i|i)\b)?",
    re.I,
)


def is_aimed_at_the_bot(text: str) -> bool:
    return bool(_AT_THE_BOT.search(text))


def is_obscene(text: str) -> bool:
    return bool(_OBSCENE.search(text))


def without_abuse(text: str) -> str:
    """What remains to be answered, or nothing if that is no more than stray words."""
    rest = " ".join(_OUTBURST.sub(" ", _AT_THE_BOT.sub(" ", text)).split())
    return rest if terms(rest) else ""


def is_apology(text: str) -> bool:
    """It may repeat the insult that it is for, but not make a new one."""
    sorry = _SORRY.search(text)
    return bool(sorry and (sorry["what_for"] or not is_aimed_at_the_bot(text)))
