"""When two addresses are one page, and when a page is on a site."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote, unquote, urlencode

_PARTS = re.compile(r"(?:(?:[a-z][a-z0-9+.-]*:)?//)?(?:[^/?#\\]*@)?([^/?#\\]*)([^?#]*)(?:\?([^#]*))?", re.I)
_TRACKING = re.compile(
    r"(?:utm|mtm|pk|hsa|mc|oly|vero)_\w+|\w*clid|[gw]braid|_ga|_gl|_hs\w+|__hs\w+|hsctatracking|mkt_tok|igsh(?:id)?"
    r"|gad_\w+|gclsrc|srsltid|ref|ref_src|referrer|trk|cmpid|s_cid|li_fat_id",
    re.I,
)


def _parts(url: str) -> tuple[str, str, str]:
    found = _PARTS.match(url.strip().strip("<>"))
    host, path, query = found.groups("") if found else ("", "", "")
    host = re.sub(r"\.?(?::(?:80|443))?$", "", host.lower()).removeprefix("www.")
    return host, quote(unquote(path), safe="/").rstrip("/"), query


def host_of(url: str) -> str:
    return _parts(url)[0].partition(":")[0].lstrip("*.")


def canonical(url: str) -> str:
    """Without scheme, `www.`, host case, fragment, tracking parameters or a trailing slash."""
    host, path, query = _parts(url)
    kept = sorted(pair for pair in parse_qsl(query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0]))
    return f"{host}{path}{'?' * bool(kept)}{urlencode(kept)}"


def is_within(url: str, sites: Iterable[str]) -> bool:
    """A site is a domain with its subdomains or, if it has a path, what lies under that."""
    host, path = f".{host_of(url)}", f"{_parts(url)[1]}/"
    return any(
        host_of(site) and host.endswith(f".{host_of(site)}") and path.startswith(f"{_parts(site)[1]}/")
        for site in sites
    )


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))
