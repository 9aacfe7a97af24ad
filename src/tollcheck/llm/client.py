"""One question to an OpenAI-compatible server: cached, capped, retried, and checked against its shape."""

import hashlib
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.llm import memory
from tollcheck.llm.calls import Call, Failure, Shape, parse
from tollcheck.llm.settings import PROVIDERS, Provider, Settings
from tollcheck.llm.wire import read_completion, strict_schema

ATTEMPTS = 3
FIRST_WAIT_S = 1.0
_LONGEST_WAIT_S = 60
_SHORTEST_SECRET = 8
_NEWER_CEILING = "max_completion_tokens"
_RETRIED = {Failure.RATE_LIMITED, Failure.TIMEOUT, Failure.UNREACHABLE, Failure.SERVER_ERROR}
_STATUSES = {401: Failure.KEY_REFUSED, 403: Failure.KEY_REFUSED, 408: Failure.TIMEOUT, 429: Failure.RATE_LIMITED}
_OTHER_NAMES = {"response_format": ("json_schema", "structured output")}


class Client:
    """Threads may share one. Making it opens no connection."""

    def __init__(self, settings: Settings) -> None:
        try:
            import openai
        except ImportError:
            remedy = 'Run `pip install ".[model]"` in the tollcheck folder.'
            raise InputError("--model", "the package that calls a model is not installed", remedy) from None
        self.settings = settings
        self._provider = PROVIDERS.get(settings.provider, Provider())
        self._unsupported: set[str] = set()
        self._ceiling = self._provider.ceiling
        self._is_down = False
        # An empty key would make the package look for its own maker's. Retries are made here, where they are counted.
        self._server = openai.OpenAI(
            base_url=settings.base_url, api_key=settings.api_key or "none", timeout=settings.timeout_s, max_retries=0
        )

    def ask(
        self, instructions: str, question: str, shape: type[Shape], max_tokens: int = 512
    ) -> tuple[Call, Shape | None]:
        """`instructions` go first and should never vary. Describe the shape in them: not every server enforces it."""
        schema = {"name": "answer", "strict": True, "schema": strict_schema(shape)}
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        wishes = {
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
            **self._provider.no_reasoning,
        }
        settings = self.settings
        asked = (settings.base_url, settings.model, settings.repeat, max_tokens, wishes, messages)
        digest = hashlib.sha256(msgspec.json.encode(asked)).hexdigest()
        known = memory.recall(digest)
        call = replace(known, from_cache=True) if known else self._call(messages, max_tokens, wishes)
        if not known and call.reply is not None:
            memory.remember(digest, call)
        if call.failure or call.reply is None:
            return call, None
        value = parse(call.reply, shape)
        return (replace(call, failure=Failure.MALFORMED) if value is None else call), value

    def _call(self, messages: list[Any], max_tokens: int, wishes: Mapping[str, object]) -> Call:
        """A wish that the server refuses by name is dropped for good. A server that is down gets one try a question."""
        attempts = failures = 0
        while memory.take_one_call(self.settings.max_calls_per_day):
            sent = {name: wish for name, wish in wishes.items() if name not in self._unsupported}
            ceiling, started = self._ceiling, time.monotonic()
            call, wait_s = self._send(messages, {ceiling: max_tokens, **sent})
            attempts += 1
            call = replace(call, attempts=attempts, latency_ms=round((time.monotonic() - started) * 1000))
            named = {name for name in sent if any(word in call.detail for word in (name, *_OTHER_NAMES.get(name, ())))}
            if call.failure is Failure.REFUSED and named:
                self._unsupported |= named
                continue
            if call.failure is Failure.REFUSED and ceiling != _NEWER_CEILING and _NEWER_CEILING in call.detail:
                self._ceiling = _NEWER_CEILING
                continue
            failures += 1
            if call.failure not in _RETRIED or failures == ATTEMPTS or self._is_down:
                self._is_down = call.failure in (Failure.UNREACHABLE, Failure.TIMEOUT)
                return call
            time.sleep(min(max(wait_s, FIRST_WAIT_S * 2 ** (failures - 1)), _LONGEST_WAIT_S))
        return Call(failure=Failure.DAILY_CAP, attempts=attempts)

    def _send(self, messages: list[Any], body: Mapping[str, object]) -> tuple[Call, int]:
        """One request, and how many seconds the server asks us to wait."""
        import openai

        try:
            response = self._server.chat.completions.with_raw_response.create(
                model=self.settings.model, messages=messages, extra_body=body
            )
        except openai.APITimeoutError:
            return Call(failure=Failure.TIMEOUT), 0
        except openai.APIStatusError as error:
            status, wait = error.status_code, error.response.headers.get("retry-after", "")
            failure = _STATUSES.get(status, Failure.SERVER_ERROR if status >= 500 else Failure.REFUSED)
            # A server that turns a key down may quote a part of it, so its words are kept only for other refusals.
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            words = f": {self._without_names(str(said))[:300]}" if failure is Failure.REFUSED and said else ""
            return Call(failure=failure, detail=f"HTTP {status}{words}"), int(wait[:6]) if wait.isdecimal() else 0
        except openai.APIError:
            return Call(failure=Failure.UNREACHABLE), 0
        call = read_completion(response.content)
        return replace(call, reply=call.reply and self._without_key(call.reply)), 0

    def _without_key(self, text: str) -> str:
        key = self.settings.api_key
        return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text

    def _without_names(self, text: str) -> str:
        url = self.settings.base_url
        text = self._without_key(text).replace(url, "[server]").replace(urlsplit(url).hostname or url, "[server]")
        return " ".join("[model]" if self._is_model(word) else word for word in text.split())

    def _is_model(self, word: str) -> bool:
        model = self.settings.model
        return word.strip("'\"`.,:") == model or (len(model) > 3 and model in word)
