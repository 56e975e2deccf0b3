"""Curated answers."""

from aiohttp import web

from footnote.web.pages.common import attachment, known_audiences
from footnote.web.rendering import Page, redirect
from footnote.web.visit import Visit


def answer_list(visit: Visit) -> Page:
    waiting_first = sorted(visit.app.curator.answers(), key=lambda each: not each.is_waiting)
    return Page("answers", answers=waiting_first[visit.rows])


def answer(visit: Visit) -> Page:
    found = visit.app.curator.get(_id(visit))
    return Page("answer", answer=found, audiences=known_audiences(visit.app))


def export(visit: Visit) -> web.Response:
    headers = attachment("answers.md", "text/markdown")
    return web.Response(text=visit.app.curator.as_markdown(), headers=headers)


def edit(visit: Visit) -> web.Response:
    visit.app.curator.edit(_id(visit), visit.field("question"), visit.field("answer"))
    return redirect("/answers")


def publish(visit: Visit) -> web.Response:
    """It saves the form's text too, so that what is published is what staff were looking at."""
    response = edit(visit)
    visit.app.curator.publish(_id(visit), visit.field("audience"))
    return response


def remove(visit: Visit) -> web.Response:
    visit.app.curator.remove(_id(visit))
    return redirect("/answers")


def _id(visit: Visit) -> int:
    return int(visit.parts["id"])
