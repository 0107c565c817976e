"""A small shop with planted flakes: python3 server.py [PORT]. It prints its address.

Each flake strikes on every third request for its page, so that the example always shows it.
"""

import itertools
import sys
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

SITE = Path(__file__).parent / "site"
SLOW_SECONDS = 0.8

# What goes into a page usually, and on every third visit.
VARIANTS = {
    "reviews": ("Rated 4.8 out of 5", ""),  # From the cache, or else fetched by the page.
    "basket": ("", "animated"),  # An experiment: some visitors get a sliding drawer.
    "offers": ("Teapots", "Kettles"),
}
visits: defaultdict[str, "itertools.count[int]"] = defaultdict(lambda: itertools.count(1))


def page(name: str) -> str:
    usual, unusual = VARIANTS.get(name, ("", ""))
    variant = unusual if next(visits[name]) % 3 == 0 else usual
    content = Template((SITE / f"{name}.html").read_text()).safe_substitute(variant=variant)
    layout = Template((SITE / "layout.html").read_text())
    return layout.substitute(title=name.title(), content=content)


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        name = Path(urlsplit(self.path).path).name or "home"
        if name == "rating":
            time.sleep(SLOW_SECONDS)
            self.answer("text/plain", VARIANTS["reviews"][0])
        elif (SITE / f"{name}.html").exists():
            self.answer("text/html", page(name))
        else:
            self.send_error(404)

    def answer(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Shop)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
