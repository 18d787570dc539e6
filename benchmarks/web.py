"""A small web on loopback for the benchmarks: a SearXNG-style search, and the pages that it finds.

    python benchmarks/web.py [--port N] [--search-latency S] [--page-latency S] SOURCE...

A source is a JSON Lines corpus of {"id", "title", "text"}, or a folder of HTML files.
"""

import argparse
import html
import json
import re
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

HITS, SNIPPET = 10, 160
TOKEN = re.compile(r"(?=([\u3400-\u9fff]{2}))|([^\W_\u3400-\u9fff]+)")
MARKUP = re.compile(r"(?is)<(script|style|head|svg)\b.*?</\1>|<[^>]*>")
PAGE = (
    '<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
    '<nav><a href="/">Home</a> <a href="/about">About</a></nav><main><article><h1>{title}</h1>{body}</article></main>'
    "<footer>All rights reserved.</footer></body></html>"
)


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str
    file: Path | None = None

    def as_html(self) -> bytes:
        if self.file:
            return self.file.read_bytes()
        body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in self.text.split("\n\n"))
        return PAGE.format(title=html.escape(self.title), body=body).encode()


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def documents(source: Path) -> Iterator[Document]:
    if source.is_file():
        yield from (Document(str(row["id"]), row["title"], row["text"]) for row in read_rows(source))
        return
    for file in sorted(filter(Path.is_file, source.rglob("*.html"))):
        markup = file.read_text(encoding="utf-8", errors="replace")
        title = re.search(r"(?is)<title>(.*?)<", markup)
        text = " ".join(html.unescape(MARKUP.sub(" ", markup)).split())
        name = file.relative_to(source.parent).as_posix()
        yield Document(name, html.unescape(title[1]).strip() if title else name, text, file)


def tokens(text: str) -> list[str]:
    """Words, and pairs of Chinese characters. It shares nothing with the ranking that is being measured."""
    return [pair or word for pair, word in TOKEN.findall(text.lower())]


def excerpt(text: str, wanted: list[str]) -> str:
    lower = text.lower()
    starts = range(0, len(text) or 1, SNIPPET // 2)
    best = max(starts, key=lambda at: sum(len(token) for token in wanted if token in lower[at : at + SNIPPET]))
    return " ".join(text[best : best + SNIPPET].split())


class Web:
    """`with Web(sources) as web:` serves until the block ends. Latencies are in seconds.

    `ods` reads only a few pages of one host at a time, so for timing they are spread over several `hosts`, as on the
    real web. That needs Linux, where 127.0.0.2 and what follows are loopback too.
    """

    def __init__(
        self, sources: Iterable[Path], port: int = 0, search_latency: float = 0, page_latency: float = 0, hosts: int = 1
    ) -> None:
        self.documents = {document.id: document for source in sources for document in documents(source)}
        self.search_latency, self.page_latency = search_latency, page_latency
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("CREATE VIRTUAL TABLE pages USING fts5(title, text, id UNINDEXED)")
        rows = ((" ".join(tokens(d.title)), " ".join(tokens(d.text)), d.id) for d in self.documents.values())
        self._index.executemany("INSERT INTO pages VALUES (?, ?, ?)", rows)
        self._hosts = [Host(f"127.0.0.{number + 1}", port, self) for number in range(hosts)]
        self.url = self._hosts[0].url

    def __enter__(self) -> "Web":
        for host in self._hosts:
            threading.Thread(target=host.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for host in self._hosts:
            host.shutdown()
            host.server_close()
        self._index.close()

    @property
    def environment(self) -> dict[str, str]:
        """The settings that point `ods` at this web."""
        return {
            "ODS_SEARCH__PROVIDERS": "searxng",
            "ODS_SEARCH__SEARXNG_URL": self.url,
            "ODS_FETCH__ALLOW_NETWORKS": "127.0.0.0/8",
            # Manuals link to the real web. Such requests come here too, and get nothing.
            **dict.fromkeys(("http_proxy", "https_proxy"), self.url),
            "no_proxy": ",".join(host.server_address[0] for host in self._hosts),
        }

    def url_of(self, document: Document) -> str:
        host = self._hosts[zlib.crc32(document.id.encode()) % len(self._hosts)]
        return f"{host.url}/pages/{quote(document.id)}"

    def id_of(self, url: str) -> str:
        return unquote(urlsplit(url).path).removeprefix("/pages/")

    def search(self, query: str) -> list[dict[str, str]]:
        """The best pages by BM25 that have any of the query's words."""
        wanted = list(dict.fromkeys(tokens(query)))
        with self._lock:
            rows = self._index.execute(
                "SELECT id FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, 5, 1), rowid LIMIT ?",
                (" OR ".join(f'"{token}"' for token in wanted) or '""', HITS),
            ).fetchall()
        return [
            {"url": self.url_of(found), "title": found.title, "content": excerpt(found.text, wanted)}
            for found in (self.documents[row[0]] for row in rows)
        ]


class Host(ThreadingTCPServer):
    allow_reuse_address, daemon_threads, request_queue_size = True, True, 128

    def __init__(self, address: str, port: int, web: Web) -> None:
        super().__init__((address, port), Handler)
        self.url, self.web = f"http://{address}:{self.server_address[1]}", web


class Handler(BaseHTTPRequestHandler):
    server: Host

    def do_GET(self) -> None:
        web, address = self.server.web, urlsplit(self.path)
        if address.path == "/search":
            due = time.monotonic() + web.search_latency
            results = web.search(parse_qs(address.query).get("q", [""])[0])
            time.sleep(max(0, due - time.monotonic()))
            self.reply(200, "application/json", json.dumps({"results": results}).encode())
        elif document := web.documents.get(web.id_of(self.path)):
            time.sleep(web.page_latency)
            self.reply(200, "text/html; charset=utf-8", document.as_html())
        else:
            self.reply(404, "text/plain", b"Not found")

    def reply(self, status: int, content_type: str, body: bytes) -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def existing(name: str) -> Path:
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"there is no {name}")
    return Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=existing)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--search-latency", type=float, default=0)
    parser.add_argument("--page-latency", type=float, default=0)
    with Web(**vars(parser.parse_args())) as web, suppress(KeyboardInterrupt):
        print("export", *(f"{name}={value}" for name, value in web.environment.items()), flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
