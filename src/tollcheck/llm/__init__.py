"""The only code that calls a model.

    client = Client(Settings.load(model="name"))
    call, value = client.ask(instructions, question, Shape)

`Shape` is a `msgspec.Struct`. `value` is None just when `call.failure` says why: a failed call never raises.
"""

from tollcheck.llm.calls import Asker, Call, Failure, Number, Tokens, parse
from tollcheck.llm.client import Client
from tollcheck.llm.settings import Settings, save_key, setting, whole_setting

__all__ = [
    "Asker",
    "Call",
    "Client",
    "Failure",
    "Number",
    "Settings",
    "Tokens",
    "parse",
    "save_key",
    "setting",
    "whole_setting",
]
