"""Who is answered, and what a browser may do with the answer."""

from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, current_app, redirect, request, url_for
from werkzeug import Response

_COOKIE = "tollcheck_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def install(app: Flask) -> None:
    app.before_request(_admit)
    app.after_request(_restrict)


def _admit() -> Response | None:
    if token := current_app.config["BOARD_TOKEN"]:
        if _is_same(request.args.get("token", ""), token):
            entered = redirect(url_for("periods.index"))
            entered.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
            return entered
        if not _is_same(request.cookies.get(_COOKIE, ""), token):
            return _refusal("This board needs its token. Open the whole address that `tollcheck serve` printed.")
    elif not is_loopback(_host_name()):
        return _refusal("This board answers only to localhost and 127.0.0.1.")
    if request.method not in ("GET", "HEAD") and _is_cross_site():
        return _refusal("This form came from another site, so nothing was recorded.")
    return None


def _is_same(given: str, token: str) -> bool:
    return compare_digest(given.encode(), token.encode())


def _host_name() -> str:
    try:
        return urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        return ""


def _is_cross_site() -> bool:
    """Browsers send one of these headers with every post, and no page can forge them."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site != "same-origin"
    return request.origin is not None and request.origin.partition("://")[2] != request.host


def _refusal(text: str) -> Response:
    return Response(text, 403, mimetype="text/plain")


def _restrict(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
