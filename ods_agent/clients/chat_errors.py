"""What a model server's refusal means. Providers disagree on statuses, so their words come first."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ods_agent.clients.retries import StartingError, retry_after
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

_WORDS = {
    ErrorKind.NO_CREDIT: r"insufficient.(quota|balance|credit)|credit.balance|billing_not_active|spend_limit|arrearage"
    r"|exceeded_current_quota|balance is (insufficient|not enough)|余额不足|欠费|\blimit: 0(?!\.?\d)",
    ErrorKind.TOO_LARGE: r"context.(length|size|window)|input length|(prompt|input) is too long|request too large"
    r"|maximum number of tokens|too many (input )?tokens|reduce the length"
    r"|exceeded model token limit|prompt exceeds max length|prompt 超长",
    ErrorKind.BLOCKED: r"content.(filter|policy|management|exists risk)|data.?inspection|moderation|flagged|敏感内容",
    ErrorKind.BAD_KEY: r"(invalid|incorrect).(x-)?api.?key|api.?key.(not valid|invalid)|pass a valid api.?key",
    ErrorKind.NOT_FOUND: r"model\b.{0,80}(not.found|not exist)|model_not_found|(unknown|invalid|not a valid) model"
    r"|模型不存在",
    ErrorKind.MISCONFIGURED: r"location is not supported",
}
_ZHIPU_CODES = {
    **dict.fromkeys(("1113", "1304", "1308", "1310"), ErrorKind.NO_CREDIT),
    **dict.fromkeys(("1302", "1303", "1305"), ErrorKind.THROTTLED),
    "1211": ErrorKind.NOT_FOUND,
    "1261": ErrorKind.TOO_LARGE,
    "1301": ErrorKind.BLOCKED,
}
_STATUSES = {
    401: ErrorKind.BAD_KEY,
    402: ErrorKind.NO_CREDIT,
    403: ErrorKind.BAD_KEY,
    404: ErrorKind.NOT_FOUND,
    405: ErrorKind.NOT_FOUND,
    413: ErrorKind.TOO_LARGE,
    429: ErrorKind.THROTTLED,
}
_MESSAGES = {
    ErrorKind.NO_CREDIT: "The model's account has no credit or quota{said}. Add some, or use --no-model.",
    ErrorKind.TOO_LARGE: "The prompt is too long for the model{said}. Lower ODS_MODEL__CONTEXT_TOKENS.",
    ErrorKind.BLOCKED: "The model provider's moderation rejected the prompt{said}.",
    ErrorKind.BAD_KEY: "The model's server refused the key{said}. Check {key_variable}.",
    ErrorKind.NOT_FOUND: "The server has no model {model}{said}. Check ODS_MODEL__NAME and ODS_MODEL__BASE_URL, "
    "which usually ends in /v1.",
    ErrorKind.MISCONFIGURED: "The model is not served in your region{said}. Use another provider, or --no-model.",
    ErrorKind.THROTTLED: "The model's server is throttling requests{said}. Try again later.",
    ErrorKind.UNAVAILABLE: "The model's server is failing{said}.",
}
_ALIBABA = re.compile(r"(?i)aliyun|alibabacloud|allocated quota")
_WAIT = re.compile(r"(?i)(?:retry in|retryDelay|try again (?:in|after))\W+(\d{1,9}(?:\.\d+)?) ?(ms|s)")
_ECHOES = ("input", "flagged_input", "failed_generation")
_ABOUT_THE_FORMAT = re.compile(r"response_format|json_schema|requested parameters")


class RejectedError(OdsError):
    """The server dislikes something in the request, and may accept a plainer one."""

    words = ""  # all that the server said

    def names(self, field: str) -> bool:
        return bool(re.search(rf"\b{re.escape(field)}\b", self.words, re.IGNORECASE))


def failure_of(
    status: int, body: str, headers: Mapping[str, str], model: str, key_variable: str, at_alibaba: bool
) -> OdsError:
    detail: Any = body
    with suppress(ValueError, RecursionError):
        # A validation error may echo the request, whose words say nothing about the fault.
        detail = json.loads(body, object_hook=lambda found: {k: v for k, v in found.items() if k not in _ECHOES})
    words, kind = str(detail)[:4000], None
    detail = detail[0] if isinstance(detail, list) and detail else detail
    detail = detail.get("error", detail) if isinstance(detail, dict) else detail
    if isinstance(detail, dict):
        status = detail["code"] if status == 200 and isinstance(detail.get("code"), int) else status
        kind, detail = _ZHIPU_CODES.get(str(detail.get("code"))), detail.get("message", detail)
    said = f" (HTTP {status}: {shorten(str(detail), 300)})"

    milliseconds = retry_after(headers.get("retry-after-ms"))
    wait = retry_after(headers.get("retry-after")) if milliseconds is None else milliseconds / 1000
    if wait is None and status == 429 and (told := _WAIT.search(body)):
        wait = float(told[1]) / (1000 if told[2] == "ms" else 1)
    if status == 503 and "loading model" in words.lower():
        message = f"The server is still loading the model{said}. Try again later, or raise ODS_MODEL__TIMEOUT."
        return StartingError(ErrorKind.UNAVAILABLE, message, retry_after=wait or 1)
    kind = kind or next((kind for kind, sign in _WORDS.items() if re.search(sign, words, re.IGNORECASE)), None)
    asked_to_wait = status == 429 and kind is ErrorKind.TOO_LARGE and "too many tokens, please wait" in words.lower()
    # Alibaba Cloud names its limit of tokens a minute as OpenAI names a lack of credit.
    per_minute = status == 429 and "insufficient_quota" in words and (at_alibaba or _ALIBABA.search(words))
    if asked_to_wait or per_minute or (status == 402 and wait is not None):
        kind = ErrorKind.THROTTLED
    if kind is None and (status in (400, 422) or (status in (404, 500, 501) and _ABOUT_THE_FORMAT.search(words))):
        rejection = RejectedError(ErrorKind.INVALID_INPUT, f"The model's server rejected the request{said}.")
        rejection.words = words
        return rejection
    kind = kind or _STATUSES.get(status, ErrorKind.UNAVAILABLE)
    if kind is ErrorKind.BAD_KEY and status != 403:  # a 403 may be about the region; the others quote part of the key
        said = ""
    message = _MESSAGES[kind].format(said=said, model=model, key_variable=key_variable)
    if status == 200 and body.lstrip().startswith("<"):
        message = "The model's address gave a web page. Check ODS_MODEL__BASE_URL, which usually ends in /v1."
    return OdsError(ErrorKind.MISCONFIGURED if kind is ErrorKind.NOT_FOUND else kind, message, retry_after=wait)
