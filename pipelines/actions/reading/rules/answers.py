"""Answers to the bot's own questions."""

import re

from pipelines.actions.reading.rules.common import any_of
from pipelines.actions.reading.rules.people import OPEN

HESITATION = r"(?:(?:oh|ok|okay|well|um|actually|hmm) )*"
YES = r"(?:yes+|yeah?|yep|yup|ya|yas|yse|y|sure|absolutely|definitely|of course|si|sí|oui|ja|sim)"
ASSENT = (
    rf"(?:{YES}|ok|okay|k|alright|all right|fine|please|do (?:it|that|so)|do|go ahead|go for it|"
    r"go on|why not|(?:that|it) (?:would|d) (?:be \w+|help)|thatd be \w+|sounds (?:good|great)|"
    rf"good idea|i would (?:like|love|appreciate) (?:that|it|one)|{OPEN} (?:it|one)|for me|then|"
    r"lets do (?:it|that)|if you (?:could|can|would)|i do|i would|i guess|i think so)\b"
)
ONLY_ASSENT = re.compile(rf"{ASSENT}(?: {ASSENT})*+(?: thanks| thank you)?")
FAREWELL = re.compile(r"(?:ok|okay|k|alright|all right|fine|sounds \w+) thank.*|for me|then")
STARTS_WITH_YES = re.compile(rf"{HESITATION}{YES}\b")
RESERVATION = any_of(
    r"no|nah|but|wait|later|first|anyway|fixed|solved|never ?mind|not (?:now|yet|really|sure)",
    r"do not (?:open|need|want|bother|worry)|how|what|why|where|when",
    r"(?<!it )(?<!that )(?:is|are|does|has|can|will) (?:my|the|i|it)(?! not| do)",
)
REFUSAL = re.compile(
    rf"{HESITATION}(?:(?:yeah|thanks|thank you|but|please) )*"
    r"(?:no+|nope|nah|n|non|nein|not (?:now|yet|really|right now|needed|necessary|today)|"
    r"never ?mind|nvm|cancel(?: that| it)?$|forget it|maybe later|leave it|i will pass|"
    r"(?:i am|all|it is|that is) (?:good|fine|ok|okay|set)(?: thanks)?$|"
    r"(?:i )?do not(?:$| (?:bother|open|need|want|worry)))\b"
)
