"""The two ends of the protocol: the schema that is sent, and the completion that comes back."""

from typing import Any

import msgspec

from tollcheck.llm.calls import Call, Failure, Tokens


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Details(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Details | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def read_completion(body: bytes) -> Call:
    try:
        completion = msgspec.json.decode(body, type=_Completion)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Call(failure=Failure.SERVER_ERROR, detail="its answer is not a chat completion; check BASE_URL")
    choice = completion.choices[0] if completion.choices else _Choice(_Message())
    reply = choice.message.content or ""
    failure = Failure.CUT_OFF if choice.finish_reason == "length" else None if reply.strip() else Failure.EMPTY
    return Call(reply, failure, tokens=_tokens(completion.usage or _Usage()))


def _tokens(usage: _Usage) -> Tokens | None:
    if usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    cached = (usage.prompt_tokens_details or _Details()).cached_tokens or 0
    return Tokens(usage.prompt_tokens, min(cached, usage.prompt_tokens), usage.completion_tokens)


def strict_schema(shape: type) -> Any:
    """The shape's JSON schema as strict servers want it: no references, every key required, and no other allowed."""
    schema = msgspec.json.schema(shape)
    definitions = schema.pop("$defs", {})

    def closed(node: Any) -> Any:
        if isinstance(node, list):
            return [closed(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return closed(definitions[node["$ref"].rpartition("/")[2]])
        if node.get("format") == "decimal":  # msgspec would ask for a string, in which a model writes anything.
            return {"type": "number"}
        if "properties" in node:
            properties = {name: closed(each) for name, each in node["properties"].items()}
            return {
                "type": "object",
                "properties": properties,
                "required": [*properties],
                "additionalProperties": False,
            }
        typed = {"type": "string"} if "enum" in node and all(isinstance(each, str) for each in node["enum"]) else {}
        return typed | {
            key: closed(each) for key, each in node.items() if key not in ("default", "title", "description", "format")
        }

    return closed(schema)
