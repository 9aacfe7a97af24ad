"""A vendor's sources, claims about it, and a server on loopback that plays a web site or a model."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

ABOUT, NEWS = "https://fernlea.example/about", "https://press.example/story?id=7"
PAGE = """<!-- saved --><html><title>Fernlea</title><script>var secret = "Oracle";</script>
<p>We run <b>3 presses</b> that take orders from SAP. Capacity is about 1,200&nbsp;tonnes a year.</p>
<p>We don’t handle PVC — ever. Use &lt;b&gt; &amp; *stars*.</p>
<table><tr><td>Silos</td><td>14</td></tr></table></html>"""
STORY = "The regulator audited the Kelby site in March 2024 and\nfound it compliant.\n"
LISTING = f"""vendor = "Fernlea Pressing Works"
cohort = "pressing"
domains = ["fernlea.example"]
banned = ["listings.example"]
[[source]]
url = "{ABOUT}"
file = "about.html"
[[source]]
url = "{NEWS}"
file = "story.txt"
"""


def write_sources(folder, more=""):
    for name, text in {"about.html": PAGE, "story.txt": STORY, "SOURCES.toml": LISTING + more}.items():
        (folder / name).write_text(text, "utf-8")
    return folder / "SOURCES.toml"


def claim(text="Runs three presses.", receipt="We run 3 presses", url=ABOUT, **more):
    cited = [{"url": url, "receipt": receipt}]
    return {"section": "Capacity", "tag": "VENDOR-CLAIMED", "text": text, "citations": cited, **more}


def write_dossier(folder, *claims, **more):
    numbered = [{"id": f"c{number}", **each} for number, each in enumerate(claims, 1)]
    (folder / "dossier.json").write_text(json.dumps({"vendor": "Fernlea", "claims": numbered, **more}), "utf-8")
    return folder / "dossier.json"


@contextmanager
def serving(answer):
    """`answer` is given each request, and returns its status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def model(reply):
    """`reply` is given the model's name and the question."""

    def answer(request):
        asked = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        said = reply(asked["model"], json.loads(asked["messages"][1]["content"]))
        choice = {"message": {"content": json.dumps(said)}, "finish_reason": "stop"}
        body = {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 250}}
        return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()

    return serving(answer)


def copying(question, **changed):
    """What a faithful model would reply at any step."""
    if "work" in question:
        return {"fits": True}
    if "claim" in question:
        return {"action": "keep", "tag": question["tag"]}
    first = question["passages"][0]
    return {"receipt": first["passage"], "url": first["url"], "tag": first["tag"], "text": first["passage"], **changed}
