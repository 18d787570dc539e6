"""Questions and their answers, from Stack Overflow or another site of Stack Exchange. A key is optional."""

import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime
from html import unescape
from typing import Any

from ods_agent.clients.http import Reply
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Hit
from ods_agent.core.threads import share_of_time, time_left
from ods_agent.sources.formats.html.fragments import outline_of
from ods_agent.sources.formats.writing import heading, paragraph
from ods_agent.sources.providers import Provider, Query, Rate, hit
from ods_agent.sources.providers.base import QueryFailure, given, text_of
from ods_agent.sources.providers.papers import field, rows

_MOST_KEYWORDS, _BEST_ANSWERS, _ALL_ANSWERS = 8, 4, 100
_NAMES = {"stackoverflow.com": "Stack Overflow", "serverfault.com": "Server Fault", "superuser.com": "Super User"}
_not_before: dict[tuple[str, str], float] = {}  # by address and method; the service counts all clients of a machine

_Post = dict[str, Any]


class Stackexchange(Provider):
    service = "Stack Exchange"
    url_setting = "stackexchange_url"
    key_setting = "stackexchange_api_key"
    rate = Rate(8, 1)  # of two requests each; over 30 a second bans the machine

    def search(self, query: Query) -> list[Hit]:
        site = self.settings.search.stackexchange_site
        words = " ".join(query.without_operators().keywords[:_MOST_KEYWORDS]).lower()[:200]
        since = query.since and max(0, (query.since - date(1970, 1, 1)).days * 86_400)
        wanted = given(q=words, sort="relevance", answers=1, pagesize=query.count, fromdate=since)
        questions = [post for post in rows(self._call("search/advanced", site, **wanted), "items") if "link" in post]
        answers: dict[int, list[_Post]] = {}
        if questions:
            with suppress(OdsError), share_of_time(0.8):
                answers = self._answers(site, questions)
        hits = [_thread(post, answers.get(post["question_id"], [])[:_BEST_ANSWERS]) for post in questions]
        # With no text, one whose answers did not come is read later, by itself.
        return [
            found if _is_answered(post, answers.get(post["question_id"], [])) else found.model_copy(update={"text": ""})
            for found, post in zip(hits, questions, strict=True)
        ]

    def read(self, site: str, number: str, *, is_answer: bool) -> Hit:
        """The thread that holds this post."""
        if is_answer:
            number = self._post("answers/{}", site, number)["question_id"]
        question = self._post("questions/{}", site, number)
        return _thread(question, self._answers(site, [question]).get(question["question_id"], []))

    def headers(self) -> dict[str, str]:
        return {}  # its key is a parameter

    def failure(self, reply: Reply) -> OdsError | None:
        """Every error comes as HTTP 400, and is told by its body."""
        problem = None
        if reply.status >= 400:
            with suppress(OdsError):
                problem = reply.json()
        number, said = field(problem, "error_id"), str(field(problem, "error_message")).lower()
        if number == 502 and (failure := self.error(ErrorKind.THROTTLED, reply)):
            seconds = re.search(r"(\d{1,6}) seconds", said)
            failure.retry_after = int(seconds[1]) if seconds else 60
            _not_before[self.url, ""] = time.monotonic() + failure.retry_after
            return failure
        if number in (400, 405) and "key" in said:
            return self.error(ErrorKind.BAD_KEY, reply)
        if number == 400 and "site" in said:
            message = "Stack Exchange has no such site. Check ODS_SEARCH__STACKEXCHANGE_SITE, or the address."
            return OdsError(ErrorKind.MISCONFIGURED, message)
        if number in (500, 503):
            return OdsError(ErrorKind.UNAVAILABLE, "Stack Exchange is failing. Try again later.")
        return super().failure(reply)

    def _post(self, method: str, site: str, number: str) -> _Post:
        for post in rows(self._call(method, site, str(number)), "items"):
            return dict(post)
        raise OdsError(ErrorKind.NOT_FOUND, "Stack Exchange has no such post. It may have been deleted.")

    def _answers(self, site: str, questions: list[_Post]) -> dict[int, list[_Post]]:
        """The accepted one first, then by votes."""
        numbers = ";".join(str(post["question_id"]) for post in questions)
        reply = self._call("questions/{}/answers", site, numbers, sort="votes", pagesize=_ALL_ANSWERS)
        answers = defaultdict(list)
        for post in sorted(
            rows(reply, "items"), key=lambda post: (not post.get("is_accepted"), -(post.get("score") or 0))
        ):
            answers[post["question_id"]].append(post)
        return answers

    def _call(self, method: str, site: str, numbers: str = "", **params: Any) -> dict[str, Any]:
        wait = max(_not_before.get((self.url, name), 0) for name in (method, "")) - time.monotonic()
        if wait > max(0, time_left() - 1):
            message = f"Stack Exchange is throttling requests. Wait a while, or set {self._key_origin}."
            raise QueryFailure(ErrorKind.THROTTLED, message, retry_after=wait)
        time.sleep(max(0, wait))
        params |= given(site=site, filter="withbody", order="desc", key=self.key)
        reply: dict[str, Any] = self.get_json(f"{self.url}/2.3/{method.format(numbers)}", params)
        if "items" not in reply:
            raise KeyError("items")
        if seconds := reply.get("backoff"):
            _not_before[self.url, method] = time.monotonic() + seconds
        return reply


def _is_answered(question: _Post, answers: list[_Post]) -> bool:
    """The accepted answer may have been crowded out by the answers to other questions."""
    return bool(answers) and bool(answers[0].get("is_accepted") or not question.get("accepted_answer_id"))


def _thread(question: _Post, answers: list[_Post]) -> Hit:
    found = hit(question["link"], unescape(question.get("title") or ""), text_of(question.get("body")), _day(question))
    host = found.url.partition("//")[2].partition("/")[0]
    blocks = [heading(found.title, 1), *_post_blocks("Question", question, found.url)]
    for answer in answers:
        kind = "Accepted answer" if answer.get("is_accepted") else "Answer"
        blocks += _post_blocks(kind, answer, f"https://{host}/a/{answer.get('answer_id')}")
    if (count := question.get("answer_count") or 0) > len(answers):
        blocks.append(f"## Other answers\n\nOnly the best {len(answers)} of {count} answers are here.")
    found.text = "\n\n".join(filter(None, blocks))
    found.authors = list(dict.fromkeys(filter(None, map(_author, [question, *answers]))))
    found.year, found.venue = found.published.year if found.published else None, _NAMES.get(host, host)
    return found


def _post_blocks(kind: str, post: _Post, link: str) -> list[str]:
    """The credit is in the heading, which goes with any quotation and is never taken for the post's own words."""
    credit = (f"score {post.get('score') or 0}", _day(post), post.get("content_license") or "CC BY-SA", link)
    about = ", ".join(str(part) for part in credit if part)
    return [
        heading(f"{kind} by {_author(post) or 'a former user'} ({about})", 2),
        outline_of(post.get("body") or "", under=2),
    ]


def _author(post: _Post) -> str:
    return paragraph(unescape(field(post, "owner", "display_name") or ""))


def _day(post: _Post) -> date | None:
    return datetime.fromtimestamp(post["creation_date"], UTC).date() if post.get("creation_date") else None
