"""POST /chat, which streams the replies of the Try it page."""

import asyncio
import json
from contextlib import suppress

from aiohttp import web

from db.common.errors import FootnoteError
from db.dashboard.audit import AuditKind
from db.tickets import CREATE_TICKET
from footnote.web.api.errors import as_http_errors
from footnote.web.auth.secrets import derived
from footnote.web.context import PageContext
from footnote.web.page_threads import PageThreads
from footnote.web.question_queue import QuestionQueue
from footnote.web.rendering import TemplateRenderer, status_of
from knowledge.access import Scope, audience_name
from pipelines.messages import TRY_IT, Asker, Place, Question, Reply


class ChatEndpoint:
    """The request handler of POST /chat."""

    def __init__(
        self, queue: QuestionQueue, renderer: TemplateRenderer, threads: PageThreads
    ) -> None:
        self._queue = queue
        self._renderer = renderer
        self._threads = threads

    async def ask(self, request: web.Request, context: PageContext) -> web.StreamResponse:
        """Streams JSON Lines: the HTML of the verified text as it grows, and then of the reply."""
        try:
            question = _question(context)
        except FootnoteError as error:
            return self._renderer.refuse(context, status_of(error), str(error))
        drafts: asyncio.Queue[str | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def on_progress(text: str, _provenance: object) -> None:
            loop.call_soon_threadsafe(drafts.put_nowait, text)

        with as_http_errors():
            person = context.member.account or context.member.name
            if question.asker.email:
                await self._audit(context, AuditKind.CUSTOMER, "Asked as a customer")
            answer = await self._queue.submit(question, person, on_progress)
        answer.add_done_callback(lambda _: drafts.put_nowait(None))
        response = web.StreamResponse(headers={"X-Accel-Buffering": "no"})
        response.content_type = "application/x-ndjson"

        async def send(text: str, reply: Reply | None = None) -> None:
            html = await self._threads.run(
                lambda: self._renderer.render("reply", context=context, text=text, reply=reply)
            )
            await response.write(f"{json.dumps({'html': html, 'done': bool(reply)})}\n".encode())

        # After a failure the page reports that the reply was cut off.
        with suppress(ConnectionError, web.HTTPServiceUnavailable), as_http_errors():
            await response.prepare(request)
            while (draft := await drafts.get()) is not None:
                await send(draft)
            reply = await answer
            if CREATE_TICKET in reply.tools:
                await self._audit(context, AuditKind.CHANGE, "Asked for a ticket in Try it")
            await send(reply.text, reply)
        return response

    async def _audit(self, context: PageContext, kind: AuditKind, what: str) -> None:
        await self._threads.run(lambda: context.audit(kind, what))


def _question(context: PageContext) -> Question:
    if not context.field("text").strip():
        raise FootnoteError("The question is empty.")
    member = context.member
    audiences = frozenset(map(audience_name, context.field("audiences").split()))
    member.require_audiences(*audiences)
    email = context.field("email").strip().lower() or None
    # With the shared password only the login tells people apart, since anybody can type a name.
    owner = member.account or derived(context.token, "conversation")
    # As another audience or customer, the conversation starts afresh.
    conversation = [context.field("conversation"), sorted(audiences), email, owner]
    return Question(
        context.field("text"),
        Place(TRY_IT, Scope(audiences), private=True),
        Asker(email or member.account or member.name, member.name, email),
        conversation=f"dashboard:{json.dumps(conversation)}",
        counted=False,
    )
