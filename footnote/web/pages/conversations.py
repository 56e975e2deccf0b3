from aiohttp import web

from db import figures
from db.feedback import DOWN, UP
from db.figures import Selection
from db.topics import Asked, exchanges_by_id
from footnote.evaluation.rated import rated_lines
from footnote.web.pages.common import attachment, filtered_page
from footnote.web.rendering import Page
from footnote.web.visit import Visit
from pipelines.messages import Outcome

_NEIGHBOURS = 10


def selection(visit: Visit) -> Selection:
    return Selection(
        outcome=visit.query.get("outcome", ""),
        vote={"up": UP, "down": DOWN}.get(visit.query.get("vote", ""), 0),
        topic=visit.number("topic"),
        document=visit.query.get("document", ""),
    )


def conversation_list(visit: Visit) -> Page:
    with visit.app.database.read() as session:
        ids = figures.listed_ids(session, visit.filters, selection(visit), visit.rows)
        found, votes = exchanges_by_id(session, ids), figures.votes_on(session, ids)
    exchanges = [found[each] for each in ids if each in found]
    return filtered_page(visit, "conversations", exchanges=exchanges, votes=votes, outcomes=Outcome)


def exchange(visit: Visit) -> Page:
    wanted = int(visit.parts["id"])
    with visit.app.database.read() as session:
        found = exchanges_by_id(session, [wanted]).get(wanted)
        if found is None:
            raise web.HTTPNotFound
        conversation = figures.surrounding(session, found, _NEIGHBOURS)
        votes = figures.votes_on(session, [each.id for each in conversation])
        asked = session.get(Asked, wanted)
    return Page("exchange", exchange=found, conversation=conversation, votes=votes, asked=asked)


def rated(visit: Visit) -> web.Response:
    text = "".join(f"{line}\n" for line in rated_lines(visit.app.database))
    return web.Response(text=text, headers=attachment("rated.jsonl", "application/x-ndjson"))
