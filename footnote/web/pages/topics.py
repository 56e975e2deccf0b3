"""Frequent questions, and the gaps among them."""

from aiohttp import web

from db import gaps
from footnote.web.pages.common import filtered_page, known_audiences
from footnote.web.rendering import Page, redirect
from footnote.web.visit import Visit


def questions(visit: Visit) -> Page:
    analytics = visit.app.analytics
    analytics.catch_up()
    return filtered_page(visit, "questions", topics=analytics.topics(visit.filters, visit.rows))


def gap_list(visit: Visit) -> Page:
    analytics, closed = visit.app.analytics, visit.query.get("state") == "closed"
    analytics.catch_up()
    found = analytics.gaps(visit.filters, visit.rows, closed=closed)
    return filtered_page(visit, "gaps", gaps=found, closed=closed)


def gap(visit: Visit) -> Page:
    app, topic_id = visit.app, int(visit.parts["id"])
    found = app.analytics.gap(topic_id)
    if found is None:
        raise web.HTTPNotFound
    path = f"/gaps/{topic_id}"
    written = [each for each in app.curator.answers() if (each.link or "").endswith(path)]
    return Page("gap", gap=found, written=written, audiences=known_audiences(app))


def write_answer(visit: Visit) -> web.Response:
    app, topic_id = visit.app, int(visit.parts["id"])
    app.curator.write(
        visit.field("question"),
        visit.field("answer"),
        visit.name,
        audience=visit.field("audience") or None,
        link=f"{app.settings.web.public_url}/gaps/{topic_id}",
    )
    app.analytics.recheck(topic_id)
    return redirect(f"/gaps/{topic_id}")


def dismiss(visit: Visit) -> web.Response:
    with visit.app.database.write() as session:
        gaps.dismiss(session, int(visit.parts["id"]))
    return redirect("/gaps")


def restore(visit: Visit) -> web.Response:
    with visit.app.database.write() as session:
        gaps.restore(session, topic_id := int(visit.parts["id"]))
    return redirect(f"/gaps/{topic_id}")
