"""Real HTTP servers on loopback: a small web with a search engine, and a scripted model."""

import json
import re
import socket
import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from html import escape
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    params: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """Text goes out as HTML, a dict or list as JSON, bytes as they are, and a generator of bytes piece by piece."""

    body: str | dict | list | bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def send(self, handler):
        body, headers = self.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        elif isinstance(body, str):
            body, headers = body.encode(), {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, bytes):
            body, headers = [body], headers | {"Content-Length": len(body)}
        handler.send_response(self.status)
        for name, value in (headers | self.headers).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        for piece in body:
            handler.wfile.write(piece)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        address, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:  # the client was killed while it sent this
            return
        request = Request(self.command, unquote(address.path), dict(parse_qsl(address.query)), self.headers, body)
        self.server.requests.append(request)
        reply = self.server.routes.get(request.path, Response(status=404))
        reply = reply(request) if callable(reply) else reply
        with suppress(ConnectionError):  # a client may give up
            (reply if isinstance(reply, Response) else Response(reply)).send(self)

    do_GET = do_POST = do_HEAD = answer

    def log_message(self, *_):
        pass


class Server(ThreadingTCPServer):
    """Use it in a `with`. `requests` is its log, and a route that was never set gives 404."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_address[1]}"
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        socket.create_connection(self.server_address).close()  # wakes the loop, which so needs no polling
        self._thread.join()
        self.server_close()

    def _serve(self):
        while not self.closing.is_set():
            self.handle_request()

    def route(self, path, reply=b"", status=200, headers=None):
        """Answer `path` with a body, or with a function from a `Request` to a body or `Response`. Gives its address."""
        self.routes[path] = reply if callable(reply) else Response(reply, status, headers or {})
        return self.url + path

    def hang(self, request):
        """A handler that says nothing until the test is over."""
        self.closing.wait()
        return Response(status=503)

    def seen(self, path):
        return [request for request in self.requests if request.path == path]


class Web(Server):
    """Pages, and a SearXNG-style search over them at /search."""

    def __init__(self):
        super().__init__()
        self.pages = {}  # path: (title, paragraphs)
        self.route("/search", self._search)

    def page(self, path, title, *paragraphs):
        """Publish an article that the search can find. Gives its address."""
        self.pages[path] = (title, paragraphs)
        return self.route(path, article(title, *paragraphs))

    def rank(self, query):
        """The paths that a query finds, by shared words. Assign another function to script the hits."""
        shared = {path: len(_words(query) & _words(" ".join([t, *text]))) for path, (t, text) in self.pages.items()}
        return sorted(filter(shared.get, shared), key=shared.get, reverse=True)

    @property
    def queries(self):
        return [request.params["q"] for request in self.seen("/search")]

    @property
    def fetched(self):
        """The paths asked for, other than the search and robots.txt."""
        return [request.path for request in self.requests if request.path not in ("/search", "/robots.txt")]

    def _search(self, request):
        found = [(path, *self.pages.get(path, (path, ()))) for path in self.rank(request.params["q"])]
        return {"results": [{"url": self.url + p, "title": t, "content": "".join(text[:1])} for p, t, text in found]}


class Model(Server):
    """An OpenAI-compatible server. A call's kind is the name of the schema that it asks for, or else "text".

    A reply is text, data to send as JSON text, a raw `Response`, or a function from the `Request` to one of these.
    """

    def __init__(self):
        super().__init__()
        self.base_url = f"{self.url}/v1"
        self.defaults = {
            "PlanReply": lambda request: {"lane": "research", "queries": [_question(request)]},
            "AssessmentReply": {"sufficient": True, "conclusions": [], "gaps": [], "queries": []},
            "ReviewReply": {"problems": []},
            "JudgeReply": {"claims": []},
            "RevisionReply": {"revisions": []},
            "text": _draft,
        }
        self._queued = defaultdict(deque)
        self.route("/v1/chat/completions", self._complete)

    def queue(self, *replies, kind=None):
        """Use each reply once, in order, before the defaults: for calls of one kind, or for whichever come next."""
        self._queued[kind].extend(replies)

    @property
    def kinds(self):
        return [kind_of(request) for request in self.requests]

    def prompts(self, kind=None):
        return [prompt_of(request) for request in self.requests if kind in (None, kind_of(request))]

    def _complete(self, request):
        kind = kind_of(request)
        queued = self._queued[kind] or self._queued[None]
        reply = queued.popleft() if queued else self.defaults.get(kind, refusal(500, f"No script for {kind}"))
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Response):
            return reply
        whole = completion(reply, prompt_tokens=len(prompt_of(request)) // 2)
        return streamed(whole.body) if request.json.get("stream") else whole


def article(title, *paragraphs):
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    title = escape(title)
    return f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{text}</article></body></html>"


def completion(content, finish_reason="stop", prompt_tokens=1000):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 20}})


def event(text="", finish_reason=None, field="content", **more):
    """One event of a stream."""
    choice = {"delta": {field: text}, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice], **more})}\n\n".encode()


def stream(events):
    return Response(iter(events), headers={"Content-Type": "text/event-stream"})


def streamed(whole):
    """The body of a `completion`, sent as OpenAI streams it: a few characters at a time, and the usage last."""
    [choice] = whole["choices"]
    pieces = re.findall("(?s).{1,7}", choice["message"]["content"])
    usage = f"data: {json.dumps({'choices': [], 'usage': whole['usage']})}\n\n".encode()
    return stream([b"".join([*map(event, pieces), event("", choice["finish_reason"]), usage, b"data: [DONE]\n\n"])])


def refusal(status, message=""):
    """An HTTP error in OpenAI's form. A passing fault asks for no wait, so that retries cost a test nothing."""
    return Response(
        {"error": {"message": message}}, status, {"Retry-After": 0} if status == 429 or status >= 500 else {}
    )


def kind_of(request):
    return request.json.get("response_format", {}).get("json_schema", {}).get("name", "text")


def prompt_of(request):
    return "\n".join(message["content"] for message in request.json["messages"])


def offer_of(request, words):
    """The number of the first offer that has these words."""
    offers = re.findall(r'<offer id="(\d+)">(.*?)</offer>', prompt_of(request))
    return next(int(number) for number, label in offers if words in label)


def _question(request):
    """Empty for a prompt that has none, such as the judge's."""
    questions = re.findall(r"(?m)^Question: (.+)", prompt_of(request))
    return questions[-1] if questions else ""


def _draft(request):
    """The first source's sentence that is nearest to the question, cited. With no sources, a greeting."""
    source = re.search(r"(?s)<source \[(\d+)\]>\n[^\n]*\n(.+?)\n</source>", prompt_of(request))
    if not source:
        return "Hello from the model."
    sentences = re.split(r"(?<=\.) |(?<=。) ?|\n", re.sub(r"(?m)^\(.*?\) ", "", source[2]))
    nearest = max(sentences, key=lambda sentence: len(_words(sentence) & _words(_question(request))))
    return f"{nearest} [{source[1]}]"


def _words(text):
    """English words of four letters or more, and pairs of Chinese characters."""
    return {*re.findall(r"[a-z]{4,}", text.lower()), *re.findall(r"(?=([一-鿿]{2}))", text)}
