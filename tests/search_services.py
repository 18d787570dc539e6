"""Stand-ins for the search APIs. Each checks a request as its service documents, and answers in its form."""

import re

from servers import Response

KEY = "planted-search-key-0123"
PAGE = "https://papers.test/larkspur"
ATOM = '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom">{}</feed>'


def tavily_error(status, text=""):
    return Response({"detail": {"error": text}}, status)


def tavily(request):
    if request.headers["Authorization"] != f"Bearer {KEY}":
        return tavily_error(401, "Unauthorized: missing or invalid API key.")
    if len(request.json["query"]) >= 400 or request.json["max_results"] > 20 or None in request.json.values():
        return tavily_error(400, "Invalid request.")
    dated = {"published_date": "Sun, 01 Jun 2025 17:00:00 GMT"} if request.json.get("include_published_date") else {}
    return {"results": [{"title": "Larkspur", "url": PAGE, "content": "A tower & lamp", "score": 0.9, **dated}]}


def brave_error(status, code):
    return Response({"type": "ErrorResponse", "error": {"status": status, "code": code}}, status)


def brave(request):
    if request.headers["X-Subscription-Token"] != KEY:
        return brave_error(422, "SUBSCRIPTION_TOKEN_INVALID")
    query = request.params["q"]
    if len(query) > 400 or len(query.split()) > 50 or request.params["search_lang"] == "zh":
        return brave_error(422, "VALIDATION")
    page = {"title": "Larkspur", "url": PAGE, "description": "A tower &amp; lamp", "page_age": "2025-06-01T08:00:00"}
    return {"type": "search", "web": {"results": [page]}}


def bocha_error(code, status=None):
    return Response({"code": str(code), "message": "Refused", "log_id": "1"}, status or code)


def bocha(request):
    if request.headers["Authorization"] != f"Bearer {KEY}":
        return bocha_error(401)
    page = {"name": "Larkspur", "url": PAGE, "snippet": "A tow", "dateLastCrawled": "2025-06-01T08:00:00Z"}
    page |= {"summary": "A tower & lamp"} if request.json.get("summary") else {}
    return {"code": 200, "log_id": "1", "data": {"webPages": {"value": [page]}}}


def feed(entries="", status=200):
    return Response(ATOM.format(entries).encode(), status, {"Content-Type": "application/atom+xml"})


def arxiv_error(status):
    return feed("<entry><id>http://arxiv.org/api/errors#query</id><title>Error</title></entry>", status)


def arxiv(request):
    parts = request.params["search_query"].split(" AND ")
    if not all(re.fullmatch(r"all:\S+|submittedDate:\[\d{12} TO \d{12}\]", part) for part in parts):
        return arxiv_error(400)
    return feed(
        f"<entry><id>{PAGE}</id><title>Larkspur</title><summary>  A tower\n &amp; lamp\n</summary>"
        "<published>2025-06-01T08:00:00Z</published></entry>"
    )


def github(request):
    if request.headers["Authorization"] not in (None, f"Bearer {KEY}"):
        return Response({"message": "Bad credentials"}, 401)
    if len(request.params["q"]) > 256:
        return Response({"message": "Validation Failed"}, 422)
    repo = {"full_name": "Larkspur", "html_url": PAGE, "description": "A tower & lamp", "pushed_at": "2025-06-01T08Z"}
    return {"total_count": 1, "incomplete_results": False, "items": [repo]}


# name: (path, handler, the setting for its key)
SERVICES = {
    "tavily": ("/search", tavily, "TAVILY_API_KEY"),
    "brave": ("/res/v1/web/search", brave, "BRAVE_API_KEY"),
    "bocha": ("/v1/web-search", bocha, "BOCHA_API_KEY"),
    "arxiv": ("/api/query", arxiv, None),
    "github": ("/search/repositories", github, "GITHUB_TOKEN"),
}
