"""A scripted language model that speaks both Gemini's and OpenAI's protocol."""

import asyncio
import json
import zlib
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

KEY = "test-key"
SIGNATURE = "c2lnbmVk"
_MOST_EMBEDDINGS = 100
_USAGE = {"usage": {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}}


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """Function calls, as pairs of name and arguments."""
    status: int = 200
    finish: str = "STOP"
    delay: float = 0
    breaks: bool = False
    """The stream ends before its last chunk."""


@dataclass
class Request:
    model: str
    body: dict

    @property
    def text(self):
        """Every message of the request, on either protocol."""
        contents = [self.body.get("systemInstruction", {}), *self.body.get("contents", [])]
        parts = [part.get("text", "") for each in contents for part in each.get("parts", [])]
        return "\n".join(
            parts + [each.get("content") or "" for each in self.body.get("messages", [])]
        )

    @property
    def wants_json(self):
        config = self.body.get("generationConfig", {})
        return "response_format" in self.body or "responseMimeType" in config


class FakeModel:
    """Each step of its script is text, a dict for JSON, a Say, or a function of the Request."""

    def __init__(self):
        self.script = deque()
        self.otherwise = Say(status=500)
        self.requests = []
        self.embedded = []
        self.url = None
        self.context_characters = 1_000_000
        self.app = web.Application(client_max_size=2**24)
        self.app.router.add_post("/{version}/models/{model}:{method}", self._gemini)
        self.app.router.add_post("/v1/chat/completions", self._openai)

    def will(self, *steps):
        self.script.extend(steps)

    async def _next(self, request):
        self.requests.append(request)
        step = self.script.popleft() if self.script else self.otherwise
        step = step(request) if callable(step) else step
        step = json.dumps(step) if isinstance(step, dict) else step
        step = Say(step) if isinstance(step, str) else step
        await asyncio.sleep(step.delay)
        return step

    async def _gemini(self, http):
        body, method = await http.json(), http.match_info["method"]
        if http.headers.get("x-goog-api-key") != KEY:
            return _error(400, "API key not valid. Please pass a valid API key.")
        if method == "batchEmbedContents":
            return self._embed(body["requests"])
        if fault := _unsigned_or_unanswered_call(body["contents"]):
            return _error(400, fault)
        say = await self._next(Request(http.match_info["model"], body))
        if say.status != 200:
            return _error(say.status, "Scripted failure.")
        calls = [{"functionCall": {"name": name, "args": args}} for name, args in say.calls]
        for first in calls[:1]:
            first["thoughtSignature"] = SIGNATURE
        if method == "generateContent":
            parts = ([{"text": say.text}] if say.text else []) + calls
            return web.json_response(_candidate(parts, say.finish))
        chunks = [_candidate([{"text": piece}], None) for piece in _pieces(say.text)]
        return await _stream(http, chunks + ([] if say.breaks else [_candidate(calls, say.finish)]))

    def _embed(self, requests):
        if len(requests) > _MOST_EMBEDDINGS:
            return _error(400, "At most 100 requests can be in one batch.")
        self.embedded += requests
        return web.json_response({"embeddings": [_bag_of_words(each) for each in requests]})

    async def _openai(self, http):
        body = await http.json()
        request = Request(body["model"], body)
        if len(request.text) > self.context_characters:
            return _error(400, "request exceeds the available context size, try increasing it")
        say = await self._next(request)
        if say.status != 200:
            return _error(say.status, "Scripted failure.")
        finish = {"STOP": "stop", "SAFETY": "content_filter", "MAX_TOKENS": "length"}[say.finish]
        calls = [
            {
                "id": f"call{at}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(args)},
            }
            for at, (name, args) in enumerate(say.calls)
        ]
        if not body.get("stream"):
            message = {"role": "assistant", "content": say.text, "tool_calls": calls or None}
            return web.json_response(_choice(body, "message", message, finish) | _USAGE)
        chunks = [_choice(body, "delta", {"content": piece}, None) for piece in _pieces(say.text)]
        ending = [_choice(body, "delta", {}, finish)]
        if body.get("stream_options", {}).get("include_usage"):
            ending.append(ending[0] | {"choices": []} | _USAGE)
        return await _stream(http, chunks + ([] if say.breaks else ending))


def _unsigned_or_unanswered_call(contents):
    calls = [[part for part in each["parts"] if "functionCall" in part] for each in contents]
    results = [part for each in contents for part in each["parts"] if "functionResponse" in part]
    if any(turn and not turn[0].get("thoughtSignature") for turn in calls):
        return "Function call is missing a thought_signature."
    if sum(map(len, calls)) != len(results):
        return "The number of function responses must equal the number of function calls."
    return None


def _bag_of_words(request):
    values = [0.01] * request.get("outputDimensionality", 3072)
    for word in request["content"]["parts"][0]["text"].lower().split():
        values[zlib.crc32(word.strip(".,?:").encode()) % len(values)] += 1
    return {"values": values}


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def _candidate(parts, finish):
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {
            "promptTokenCount": 90,
            "candidatesTokenCount": 10,
            "totalTokenCount": 100,
        },
    }


def _choice(body, key, message, finish):
    return {
        "id": "completion",
        "object": "chat.completion" if key == "message" else "chat.completion.chunk",
        "created": 0,
        "model": body["model"],
        "choices": [{"index": 0, key: message, "finish_reason": finish}],
    }


def _error(status, message):
    return web.json_response({"error": {"code": status, "message": message}}, status=status)


async def _stream(http, chunks):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(http)
    for chunk in chunks:
        await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
    return response
