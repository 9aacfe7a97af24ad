"""Where the model is and how it is called: from flags, the environment, or `.env` in the working folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values

from tollcheck.core.errors import InputError

_PREFIX = "TOLLCHECK_"
_FILE = Path(".env")
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


@dataclass(frozen=True, slots=True)
class Provider:
    """A kind of server: where it usually listens, how its reasoning is turned off, and what it calls the ceiling."""

    base_url: str = ""
    no_reasoning: Mapping[str, object] = field(default_factory=dict)
    ceiling: str = "max_tokens"


PROVIDERS = {
    "llama.cpp": Provider("http://127.0.0.1:8080/v1", _NO_THINKING),
    "vllm": Provider("http://127.0.0.1:8000/v1", _NO_THINKING),
    "ollama": Provider("http://127.0.0.1:11434/v1", {"reasoning_effort": "none"}),
    "openai": Provider("https://api.openai.com/v1", {"reasoning_effort": "none"}, "max_completion_tokens"),
    "openrouter": Provider("https://openrouter.ai/api/v1", {"reasoning": {"effort": "none"}}),
}


@dataclass(frozen=True, slots=True)
class Settings:
    """Calls that differ only in `repeat` are cached apart, so that a run can really be made again."""

    base_url: str = field(repr=False)
    model: str
    api_key: str = field(default="", repr=False)
    provider: str = ""
    max_calls_per_day: int = 1000
    timeout_s: float = 120
    repeat: int = 1

    @classmethod
    def load(
        cls, *, model: str | None = None, base_url: str | None = None, provider: str | None = None, repeat: int = 1
    ) -> "Settings":
        """The arguments are flags, and win. Raises InputError when no server or no model is named."""
        provider = (provider or setting("PROVIDER")).casefold()
        base_url = base_url or setting("BASE_URL") or PROVIDERS.get(provider, Provider()).base_url
        if not base_url:
            cause = "no model server is named, and there is no default one"
            raise InputError("BASE_URL", cause, f"Set BASE_URL, or set PROVIDER to one of {', '.join(PROVIDERS)}.")
        if not _is_address(base_url):
            raise InputError("BASE_URL", "this is not a server's address", "Write it like http://127.0.0.1:8080/v1.")
        if not (model := model or setting("MODEL")):
            raise InputError("MODEL", "no model is named", "Give --model, or set MODEL.")
        key = _checked(setting("API_KEY"))
        cap, timeout_s = whole_setting("MAX_CALLS_PER_DAY", 1000), whole_setting("TIMEOUT", 120, least=1)
        return cls(base_url, model, key, provider, cap, timeout_s, repeat)


def setting(name: str) -> str:
    """One setting, or "". The name with its prefix wins, and then the environment wins over `.env`."""
    saved = dotenv_values(stream=StringIO(_saved_text()), interpolate=False)
    values = (source.get(key) for key in (_PREFIX + name, name) for source in (os.environ, saved))
    return next((value.strip() for value in values if value and value.strip()), "")


def whole_setting(name: str, default: int, least: int = 0, most: int = 999_999_999) -> int:
    text = setting(name) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 10 and least <= int(text) <= most):
        raise InputError(name, "this setting is not a usable number", f"Give a whole number from {least} to {most}.")
    return int(text)


def save_key(key: str) -> Path:
    """Put the key in `.env`, which only its owner can then read. The file's other lines are kept."""
    if not (key := _checked(key.strip())):
        raise InputError("API_KEY", "the key is empty", "Paste the key that your provider gave you.")
    name, aside = f"{_PREFIX}API_KEY", _FILE.with_name(f".env.{os.getpid()}")
    kept = [line for line in _saved_text().splitlines() if line.partition("=")[0].split()[-1:] != [name]]
    try:
        with os.fdopen(os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            file.write("\n".join([*kept, f"{name}='{key}'", ""]))
        aside.replace(_FILE)
    except OSError as error:
        raise InputError(str(_FILE), f"it cannot be written: {error.strerror}", "Set API_KEY instead.") from None
    return _FILE


def _checked(key: str) -> str:
    if not (key.isascii() and key.isprintable()) or set(key) & set(" '\\"):
        raise InputError("API_KEY", "the key has a space or a character that no key has", "Copy it again.")
    return key


def _saved_text() -> str:
    try:
        data = _FILE.read_bytes() if _FILE.is_file() else b""
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeError):
        raise InputError(str(_FILE), "the settings file cannot be read", "Save it as UTF-8 text.") from None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
