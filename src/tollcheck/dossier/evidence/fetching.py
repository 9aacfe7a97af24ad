"""One page from the web, within a time and a size."""

import time
from concurrent.futures import Future
from http.client import HTTPException
from threading import Thread
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote

from tollcheck.core.errors import InputError
from tollcheck.dossier.urls import is_web

TIMEOUT_S = 20.0
MAX_BYTES = 20_000_000
_CHUNK = 1 << 16
_SAVE_IT = "Save a copy, and name it with file = ..."


def fetch(url: str, timeout_s: float = TIMEOUT_S, max_bytes: int = MAX_BYTES) -> tuple[bytes, str]:
    """The body, and the address that it came from after any redirects. The timeout is for all of it."""
    if not is_web(url):
        raise InputError(url, "only http:// and https:// addresses are fetched", _SAVE_IT)
    answer: Future[tuple[bytes, str]] = Future()

    def work() -> None:
        try:
            answer.set_result(_get(url, timeout_s, max_bytes))
        except Exception as error:
            answer.set_exception(error)

    # A socket's own timeout starts again with every byte, so a slow server is waited for from outside.
    Thread(target=work, daemon=True).start()
    try:
        return answer.result(timeout_s)
    except TimeoutError:
        cause = f"no whole answer came within {timeout_s:g} s"
    except HTTPError as error:
        cause = f"the server answered {error.code}"
    except (OSError, HTTPException, ValueError) as error:
        cause = f"it could not be fetched: {getattr(error, 'reason', error)}"
    raise InputError(url, cause, _SAVE_IT)


def _get(url: str, timeout_s: float, max_bytes: int) -> tuple[bytes, str]:
    deadline, body = time.monotonic() + timeout_s, bytearray()
    asked = request.Request(quote(url, safe="%/:?#[]@!$&'()*+,;=~"), headers={"User-Agent": "tollcheck"})
    with _web_only().open(asked, timeout=timeout_s) as response:
        while chunk := response.read1(_CHUNK):
            body += chunk
            if len(body) > max_bytes:
                raise InputError(url, f"it is over {max_bytes:,} bytes", _SAVE_IT)
            if time.monotonic() > deadline:
                raise TimeoutError
        if response.length:
            raise InputError(url, "the answer was cut short", _SAVE_IT)
        return bytes(body), response.url


def _web_only() -> request.OpenerDirector:
    """The default opener would follow a redirect to FTP too."""
    opener = request.OpenerDirector()
    for handler in (
        request.ProxyHandler,
        request.UnknownHandler,
        request.HTTPHandler,
        request.HTTPSHandler,
        request.HTTPDefaultErrorHandler,
        request.HTTPRedirectHandler,
        request.HTTPErrorProcessor,
    ):
        opener.add_handler(handler())
    return opener
