"""The board behind a production server."""

import logging
import secrets
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from threading import Thread
from urllib.parse import quote

from waitress import create_server

from tollcheck.board import create_app, uploads
from tollcheck.board.extras import Extras
from tollcheck.board.guard import is_loopback
from tollcheck.core.errors import InputError
from tollcheck.store.desk import Desk

USUAL_PORT = 8740
_THREADS = 8


class Server:
    """It has its port once it is made, so a port that is taken is known before any period is read."""

    def __init__(self, desk: Desk, host: str, port: int | None, token: str, extras: Extras) -> None:
        token = token_for(host, token)
        self._desk, self._app, self._socket = desk, create_app(desk, token, extras), _listen(host, port)
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._socket.getsockname()[1]}/" + (f"?token={quote(token)}" if token else "")

    def run(self, refused: Sequence[InputError], *, open_browser: bool) -> None:
        """Until it is interrupted. The first page tells what was `refused` at the start."""
        self._app.config["BOARD_REFUSED"] = refused
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        most = uploads.MAX_BYTES  # Refused on its length, before any of it is taken in.
        server = create_server(self._app, sockets=[self._socket], threads=_THREADS, max_request_body_size=most)
        self._desk.read_ahead()
        if open_browser:
            Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
        server.run()


def token_for(host: str, given: str) -> str:
    return given or ("" if is_loopback(host) else secrets.token_urlsafe(24))


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError:
        if port is not None:
            raise
        return _listen(host, 0)
