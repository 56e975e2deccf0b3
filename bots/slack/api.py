"""Slack's Web API, with its failures as ChatErrors that name the mend."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bots.chat import RefusedError, UnavailableError

Json = dict[str, Any]
Method = Callable[..., Awaitable[AsyncSlackResponse]]

PASSING = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
MENDS = {
    "channel_not_found": "Check the channel's id, and invite the app to it.",
    "not_in_channel": "Invite the app to the channel.",
    "is_archived": "Unarchive the channel.",
    "missing_scope": "Add the scopes in the manifest, and reinstall the app.",
    "restricted_action": "Allow the app to post in the channel.",
    "restricted_action_thread_locked": "Unlock the thread.",
    "messages_tab_disabled": "Switch on the Messages tab in the app's settings.",
    "message_not_found": "The message was deleted, so there is nothing to mend.",
    "thread_not_found": "The message was deleted, so there is nothing to mend.",
}


class SlackRefusedError(RefusedError):
    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"Slack refused {method} ({code}). {MENDS.get(code, '')}".strip())
        self.code = code


def web_client(token: str, api_url: str) -> AsyncWebClient:
    # The default handler repeats a call whose connection broke, which could post twice.
    return AsyncWebClient(
        token.strip(), base_url=api_url, retry_handlers=[AsyncRateLimitErrorRetryHandler(5)]
    )


async def call(method: Method, *, needs: str = "ok", **arguments: Any) -> Json:
    name = method.__name__.replace("_", ".")
    try:
        data = (await method(**arguments)).data
    except SlackApiError as error:
        status = getattr(error.response, "status_code", 502)
        body = getattr(error.response, "data", None)
        code = (body.get("error") if isinstance(body, dict) else None) or f"HTTP {status}"
        if code in PASSING or status == 429 or status >= 500:
            raise UnavailableError(f"Slack is busy ({name}: {code}).") from error
        raise SlackRefusedError(name, code) from error
    except (aiohttp.ClientError, TimeoutError) as error:
        raise UnavailableError(
            f"Cannot reach Slack ({type(error).__name__}). Check the network and slack.api_url."
        ) from error
    if not isinstance(data, dict) or data.get(needs) is None:
        raise SlackRefusedError(name, f"no {needs} in the response")
    return data


async def each(method: Method, field: str, **arguments: Any) -> AsyncIterator[Any]:
    """The items of a listing, page after page."""
    cursor = None
    while True:
        page = await call(method, needs=field, cursor=cursor, limit=500, **arguments)
        for item in page[field]:
            yield item
        if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
            return
