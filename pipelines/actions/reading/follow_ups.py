"""Messages that mean something only after what the bot said last."""

from dataclasses import replace

from db.dialogues import CONSENT, Dialogue
from knowledge.terms import content_words
from pipelines.actions.reading import names
from pipelines.actions.reading.answers import accepts, refuses
from pipelines.actions.reading.intents import Intent, Reading, Request
from pipelines.actions.reading.places import place_in
from pipelines.actions.reading.references import Reference
from pipelines.routing.clauses import is_question
from pipelines.routing.kinds import FAULTS, Kind


def in_context(reading: Reading, dialogue: Dialogue) -> Reading:
    """Reads a yes, an answer to a question back, a correction, or "and the other one?"."""
    follow_up = reading
    if dialogue.topic == Intent.WEATHER:
        follow_up = _with_place(reading, dialogue)
    elif dialogue.topic:
        follow_up = _with_record(_with_awaited_reference(reading, dialogue), dialogue)
    corrects = any(request.follows_up and request.firm for request in follow_up.requests)
    if dialogue.awaiting == CONSENT and not corrects and accepts(reading.text):
        return replace(reading, requests=(Request(Intent.PERSON, follows_up=True),))
    return follow_up


def declines(reading: Reading, dialogue: Dialogue) -> bool:
    """Whether it turns down an offer, or a question back. "No luck" does not."""
    says_more = any(each.firm for each in reading.requests) or Kind.UNHELPFUL in reading.kinds
    says_no = refuses(reading.text) or (
        Kind.NO_PERSON in reading.kinds and not reading.other_questions
    )
    return bool(dialogue.awaiting) and says_no and not says_more


def _with_record(reading: Reading, dialogue: Dialogue) -> Reading:
    topic = Intent.ORDER if dialogue.topic == Intent.ORDER else Intent.WARRANTY
    was_asked = dialogue.awaiting == topic
    # Asked which product, people name it and say what is wrong with it.
    in_keeping = {Intent.LOOKUP, topic, *([Intent.COMPLAINT] if was_asked else [])}
    if any(request.intent not in in_keeping for request in reading.requests):
        return reading
    if _follows(reading, dialogue, was_asked):
        request = Request(
            Intent.LOOKUP if reading.references and not was_asked else topic, follows_up=True
        )
    elif (
        topic is Intent.ORDER
        and not (reading.requests or dialogue.order_id)
        and content_words(reading.text)
    ):
        # Only a lookup can tell whether "the filter" is in one of the orders just listed.
        request = Request(topic, firm=False, follows_up=True)
    else:
        return reading
    fault = Kind(dialogue.topic) if dialogue.topic in FAULTS else reading.fault
    return replace(reading, requests=(request,), fault=fault, other_questions=())


def _follows(reading: Reading, dialogue: Dialogue, was_asked: bool) -> bool:
    titles, said = dialogue.product_names or [], reading.words
    has_a_list = dialogue.awaiting == Intent.WARRANTY and bool(dialogue.choices)
    picks = has_a_list and names.ordinal(said) is not None
    if not (reading.references or picks or "other" in said.split() or names.named(said, titles)):
        # "Both", or "I don't know which".
        return has_a_list and (names.means_all(said) or Kind.POINTER in reading.kinds)
    asks = reading.other_questions or (is_question(reading.text) and not reading.requests)
    return reading.only_points(titles) or (was_asked and not asks)


def _with_awaited_reference(reading: Reading, dialogue: Dialogue) -> Reading:
    """Just after the question, "a17" is an id although it would not look like one elsewhere."""
    if dialogue.awaiting not in (Intent.ORDER, Intent.WARRANTY) or reading.references:
        return reading
    picks = dialogue.choices and names.ordinal(reading.words) is not None
    if picks or names.named(reading.words, dialogue.product_names or []):
        return reading
    typed = [each.strip("#.,!") for each in reading.text.split() if content_words(each)]
    if not (0 < len(typed) <= 4 and any(map(str.isdigit, typed[-1]))):
        return reading
    # Longer words lead up to the id, while short ones are its prefix, as in "ab 17".
    pieces = [each for each in typed if len(each) <= 3 or not each.isalpha()]
    return replace(reading, words="", references=(Reference(" ".join(pieces), None),))


def _with_place(reading: Reading, dialogue: Dialogue) -> Reading:
    """Reads "Oslo" after "for which place?", and "what about in Oslo?" after a forecast."""
    if reading.requests or refuses(reading.text) or reading.kinds - {Kind.QUESTION, Kind.POINTER}:
        return reading
    was_asked = dialogue.awaiting == Intent.WEATHER and not is_question(reading.text)
    place = place_in(reading.text, bare=was_asked)
    goes_on = reading.words.startswith(("and in ", "and for ", "what about ", "how about "))
    if not (place and (was_asked or goes_on)):
        return reading
    request = Request(Intent.WEATHER, firm=was_asked, argument=place, follows_up=True)
    return replace(reading, requests=(request,), other_questions=())
