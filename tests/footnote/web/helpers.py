import re

from bs4 import BeautifulSoup

from db.engine.base import now
from db.replay.questions import ReplayedChannel, ReplayedQuestion


def texts(response, selector):
    found = BeautifulSoup(response.raise_for_status().text, "lxml").select(selector)
    return [" ".join(each.text.split()) for each in found]


def replayed(question, answer="", **columns):
    """A question that the bot would decline. Staff's answer, if any, is its draft."""
    usual = {"outcome": "declined", "reply": "Sorry.", "sources": [], "related": [], "stamp": ""}
    usual |= {"asker_id": "ann", "asked_at": now(), "confident": False, "solved": False}
    if answer:
        usual |= {"answered_by": "staff", "draft_state": "waiting"}
        usual |= {"draft_question": question, "draft_answer": answer}
    return ReplayedQuestion(question=question, answer=answer, **usual | columns)


def store_replay(app, *questions, **columns):
    usual = {"platform": "slack", "channel": "C1", "name": "help", "knows_staff": True}
    usual |= {"audiences": ["public"], "draft_audiences": ["internal", "public"], "finished": True}
    with app.database.write() as session:
        session.add(channel := ReplayedChannel(**usual | columns))
        session.flush()
        for number, each in enumerate(questions):
            each.channel_id, each.message_id = channel.id, str(number)
        session.add_all(questions)


def concrete(paths):
    """Routes' paths, with an id in each variable part."""
    return [re.sub(r"\{[^/]+", "1", each.replace("{id}", "T-1")) for each in paths]


def links(response, selector):
    found = BeautifulSoup(response.raise_for_status().text, "lxml").select(selector)
    return [each["href"] for each in found]


def hidden_fields(response):
    """What the page's forms send besides what is typed, as it stood when the page was loaded."""
    found = BeautifulSoup(response.text, "lxml").select("main input[type=hidden]")
    return {each["name"]: each["value"] for each in found}


def total(response):
    """The number under a list."""
    shown = texts(response, ".total")
    return int(shown[0].rpartition(" of ")[2].split()[0]) if shown else 0
