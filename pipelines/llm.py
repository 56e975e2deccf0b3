"""The one door to a language model: every call is counted, bounded and checked here."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from haystack.components.generators.chat.types import ChatGenerator
from haystack.dataclasses import ChatMessage, StreamingChunk
from haystack.utils import Secret
from pydantic import BaseModel, SecretStr, ValidationError

from pipelines.settings import ModelSettings
from pipelines.turn import Usage

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Shape = TypeVar("Shape", bound=BaseModel)

_FAST_GEMINI = "gemini-3.5-flash-lite"
_PAUSE_SECONDS = 0.5
# A wrong key, model name or request is just as wrong the second time.
_PERMANENT = frozenset({400, 401, 403, 404})


class ModelError(Exception):
    """The model gave nothing usable. The message names the kind of fault and holds no text."""

    def __init__(self, fault: str, *, permanent: bool = False) -> None:
        super().__init__(fault)
        self.permanent = permanent


class ContextTooSmallError(ModelError):
    def __init__(self) -> None:
        super().__init__(
            "its context is too small: lower answers.source_characters", permanent=True
        )


@dataclass(frozen=True)
class LanguageModel:
    strong: ChatGenerator
    fast: ChatGenerator
    settings: ModelSettings

    def reply(
        self, usage: Usage, messages: list[ChatMessage], *, fast: bool = False, **options: Any
    ) -> ChatMessage:
        """A message with text or tool calls. `options`, such as `tools`, go to the generator."""
        generator = self.fast if fast else self.strong
        return self._retrying(usage, lambda: _call(generator, usage, messages, options))

    def stream(
        self, usage: Usage, messages: list[ChatMessage], on_text: Callable[[str], None]
    ) -> ChatMessage:
        """`on_text` gets all of the text so far, which starts over if the call is tried again."""

        # An OpenAI-compatible server counts a stream's tokens only if it is asked to.
        counted = {"generation_kwargs": {"stream_options": {"include_usage": True}}}
        options: dict[str, Any] = counted if self.settings.base_url else {}

        def attempt() -> ChatMessage:
            deadline = time.monotonic() + self.settings.timeout_seconds
            pieces: list[str] = []

            def on_chunk(chunk: StreamingChunk) -> None:
                # The client's time-out covers each read, so a trickle would never meet it.
                if time.monotonic() > deadline:
                    raise TimeoutError
                pieces.append(chunk.content)
                on_text("".join(pieces))

            message = _call(
                self.strong, usage, messages, options | {"streaming_callback": on_chunk}
            )
            if not message.meta.get("finish_reason"):
                raise ModelError("broken stream")
            return message

        return self._retrying(usage, attempt)

    def structured(self, usage: Usage, messages: list[ChatMessage], shape: type[Shape]) -> Shape:
        """The fast model's reply, as JSON of the given shape."""

        def attempt() -> Shape:
            options = {"generation_kwargs": {"response_format": shape}}
            try:
                return shape.model_validate_json(
                    _call(self.fast, usage, messages, options).text or ""
                )
            except ValidationError as error:
                raise ModelError("malformed output") from error

        return self._retrying(usage, attempt)

    def _retrying(self, usage: Usage, attempt: Callable[[], Result]) -> Result:
        tries = 0
        while True:
            tries += 1
            try:
                return attempt()
            except ModelError as error:
                if error.permanent or tries == self.settings.attempts:
                    logger.warning("The language model failed (%s).", error)
                    usage.model_fault = str(error)
                    raise
                time.sleep(_PAUSE_SECONDS * tries)


def connect_model(settings: ModelSettings, gemini_key: SecretStr | None) -> LanguageModel | None:
    """The configured model, if any. The clients retry nothing, so that every call is counted."""
    make: Callable[[str], ChatGenerator]
    if settings.base_url:
        from haystack.components.generators.chat import OpenAIChatGenerator

        key = settings.api_key.get_secret_value() if settings.api_key else "none"
        fast_name = settings.fast_name or settings.name

        def make(name: str) -> ChatGenerator:
            return OpenAIChatGenerator(
                api_key=Secret.from_token(key),
                model=name,
                api_base_url=settings.base_url,
                timeout=settings.timeout_seconds,
                max_retries=0,
            )
    elif gemini_key:
        from haystack_integrations.components.generators.google_genai import (
            GoogleGenAIChatGenerator,
        )

        fast_name = settings.fast_name or _FAST_GEMINI

        def make(name: str) -> ChatGenerator:
            return GoogleGenAIChatGenerator(
                api_key=Secret.from_token(gemini_key.get_secret_value()),
                model=name,
                timeout=settings.timeout_seconds,
                max_retries=1,  # This client counts attempts.
            )
    else:
        return None
    return LanguageModel(make(settings.name), make(fast_name), settings)


def _call(
    generator: ChatGenerator, usage: Usage, messages: list[ChatMessage], options: dict[str, Any]
) -> ChatMessage:
    usage.model_calls += 1
    try:
        message: ChatMessage = generator.run(messages=messages, **options)["replies"][0]
    except Exception as error:  # Each client wraps its transport's errors in its own way.
        raise _described(error) from error
    usage.tokens += (message.meta.get("usage") or {}).get("total_tokens") or 0
    if (reason := message.meta.get("finish_reason")) in ("content_filter", "length"):
        raise ModelError("blocked" if reason == "content_filter" else "cut off")
    if not (message.text or "").strip() and not message.tool_calls:
        raise ModelError("empty reply")
    return message


def _described(error: BaseException) -> ModelError:
    if isinstance(error, ModelError):  # Whoever read the stream gave up on it.
        return ModelError(str(error), permanent=error.permanent)
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    # llama.cpp, vLLM and OpenAI each name it otherwise, but all with this word.
    if status == 400 and "context" in str(error).lower():
        return ContextTooSmallError()
    if isinstance(status, int):
        return ModelError(f"HTTP {status}", permanent=status in _PERMANENT)
    if "Timeout" in type(error).__name__:
        return ModelError("time-out")
    return _described(error.__cause__) if error.__cause__ else ModelError(type(error).__name__)
