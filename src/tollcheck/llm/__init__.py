"""The only code that calls a model.

    client = Client(Settings.load(model="name"))
    call, value = client.ask(instructions, question, Shape)

`Shape` is a `msgspec.Struct`. `value` is None just when `call.failure` says why: a failed call never raises.
"""

from tollcheck.llm.calls import Call, Failure, Tokens, parse
from tollcheck.llm.client import Client
from tollcheck.llm.settings import Settings, save_key, setting

__all__ = ["Call", "Client", "Failure", "Settings", "Tokens", "parse", "save_key", "setting"]
