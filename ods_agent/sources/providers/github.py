"""Repositories on GitHub. A token is optional, and raises the rate limit."""

import time

from ods_agent.clients.http import Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.sources.providers import Provider, Query, Rate, hit

_MOST_KEYWORDS = 6


class Github(Provider):
    service = "GitHub"
    url_setting = "github_url"
    key_setting = "github_token"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rate = Rate(30 if self.key else 10, 60)

    def search(self, query: Query) -> list[Hit]:
        words = " ".join(query.keywords[:_MOST_KEYWORDS]).lower()[:230]  # in capitals, AND, OR and NOT are operators
        pushed = f" pushed:>={query.since}" if query.since else ""
        reply = self.get_json(f"{self.url}/search/repositories", {"q": words + pushed, "per_page": query.count})
        if not reply["items"] and reply.get("incomplete_results"):
            raise OdsError(ErrorKind.UNAVAILABLE, "GitHub gave up before it found anything. Try again later.")
        return [
            hit(repo.get("html_url"), repo.get("full_name"), repo.get("description"), repo.get("pushed_at"))
            for repo in reply["items"]
        ]

    def headers(self) -> dict[str, str]:
        return super().headers() | {"Accept": "application/vnd.github+json"}

    def failure(self, reply: Reply) -> OdsError | None:
        spent = reply.headers.get("X-RateLimit-Remaining") == "0"
        limited = spent or "Retry-After" in reply.headers or b"rate limit" in reply.body.lower()
        if not (reply.status in (403, 429) and limited):
            return super().failure(reply)
        failure, reset = self.error(ErrorKind.THROTTLED, reply), reply.headers.get("X-RateLimit-Reset", "")
        if failure and failure.retry_after is None:
            failure.retry_after = max(0.0, int(reset) - time.time()) if spent and reset.isdecimal() else 60
        return failure
