"""What a question is about, and what kind of answer it wants."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ods_agent.evidence.sentences import sentences
from ods_agent.evidence.words import is_han, terms, word_terms, words
from ods_agent.text import columns, shorten

Wanted = Literal["number", "date", "version", "person", "place", "path", "command", "reason", "value", "anything"]

_LONG = 240
ADDRESS = re.compile(
    r"https?://[^\s<>\"`，。；：！？、（）【】“”]*[^\s<>\"`'.,;:!?)\]*，。；：！？、（）【】“”]", re.IGNORECASE
)
OPERATOR = re.compile(r"(?<![A-Za-z0-9])-?(?:site|filetype|inurl|intitle):[!-~]*[A-Za-z0-9/]")

# Words that ask, rather than say what is asked about.
_REQUEST = (
    r"^\W*(?:(?:please|can you|could you|would you|i want to know|i(?: would|'d) like to know"
    r"|help me|tell me(?: about)?"
    r"|search(?: the web| online)? for|search(?=:| the latest)|look up|find out|find me|explain|describe|give me"
    r"|summari[sz]e|(?:write )?(?:a )?(?:short )?(?:report|summary) (?:on|about|of))\b\W*)+"
    r"|^(?:请问|请|帮我|告诉我|(?:搜索|总结|汇总|介绍|解释|说明)(?:一下)?"
    r"|[查搜]一下|写一?[份篇个]?(?:报告|关于)|[：:，, ])+"
)
REQUEST = re.compile(_REQUEST, re.IGNORECASE)
_ASKING = re.compile(
    rf"{_REQUEST}|\bhow (?:many|much|long|often|old|far)\b|\bwh(?:at|ich) (?:kind|type|sort)s? of\b|\bplease\b|关于"
    r"|(?<=\bwhat )happens\b|(?<=\bdefault )(?:value|setting)(?= of| for)"
    r"|为什么|为何|什么时候|是什么|叫什么|有什么|什么样|什么|怎么样|怎么|怎样|如何|是否|是不是|有没有"
    r"|可以|[中里]?使?用(?=哪|什么)|有?哪[一几]?[个些里儿位种家部项条支所]?|是?多少[个种名位次]?|多[久长大高远]|几[个种名位次]|是?谁|何时|[吗呢]",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z]\w*(?:[._][A-Za-z]\w+)+|(?:[A-Z][a-z]+){2,})\b", re.ASCII)
_WANTED: dict[Wanted, str] = {
    "version": r"\bwh(at|ich) (\w+ )?(version|release)\b(?! control)|(哪|什么).{0,2}版本",
    "date": r"^\W*when\b|\bwhen (was|did|were|will|is)\b|\bwh(at|ich) (year|date|day|month|century|decade)\b"
    r"|\bdate of\b"
    r"|什么时[候间]|何时|哪一?[年天]|几[月号]|日期|时间(是.{0,3})?\W*$",
    "value": r"\bdefault\b|默认|缺省",
    "number": r"\bhow (many|much|long|often|old|far|large|big|high|tall|fast)\b"
    r"|\b(percent(age)?|population|number of)\b"
    r"|\b(maximum|minimum|max|limit|size|port)\b|多少|多[久长大高远]|几[个种名位次岁]|第几",
    "person": r"\bwho(m|se)?\b|谁|哪一?位",
    "path": r"\bwh(at|ich) (\w+ )?(file|directory|folder|path)\b|(哪|什么).{0,4}(文件|目录|路径)"
    r"|(文件|目录|路径)[在是](哪|什么)",
    "command": r"\bwh(at|ich) (\w+ )?(command|tool|function|method|utility)\b|(哪|什么).{0,2}(命令|工具|函数)",
    "place": r"\bwhere\b|\bwh(at|ich) (city|country|state|county|town)\b|哪里|哪儿|在哪|哪个(城市|国家)|地点"
    r"|[办在]国\W*$",
    "reason": r"\bwhy\b|为什么|为何|原因",
}


@dataclass(frozen=True)
class Question:
    text: str
    keywords: tuple[str, ...]  # as the user wrote them
    terms: tuple[str, ...]
    names: tuple[str, ...]  # the keywords that name something
    wanted: Wanted
    focus: tuple[str, ...]  # the terms next to the asking word, which say what the answer is
    identifiers: tuple[str, ...]  # such as work_mem or str.find


@lru_cache(maxsize=256)
def analyse(text: str) -> Question:
    text = _core(OPERATOR.sub(" ", ADDRESS.sub(" ", text)))
    found = words(_ASKING.sub(" ", text))
    chinese = any(map(is_han, found))
    keywords = tuple(dict.fromkeys(word for word in found if (terms(word) if is_han(word) else word_terms(word))))
    shouting = not chinese and len(found) > 3 and all(word[0].isupper() for word in found if word[0].isalpha())
    names = tuple(
        word
        for word in keywords
        if not is_han(word) and (chinese or _is_name(word, opens=text.lstrip().startswith(word), shouting=shouting))
    )
    wanted = [kind for kind, sign in _WANTED.items() if re.search(sign, text, re.IGNORECASE)]
    every_term = tuple(dict.fromkeys(terms(" ".join(keywords))))
    return Question(
        text,
        keywords,
        every_term,
        names,
        wanted[0] if wanted else "anything",
        _focus(text),
        tuple(_IDENTIFIER.findall(text)),
    )


def _focus(text: str) -> tuple[str, ...]:
    if asking := re.search(r"什么|哪|多少|几|谁", text):
        return tuple(terms(text[max(0, asking.start() - 5) : asking.end() + 3]))
    asking = re.search(r"(?i)^\W*(\w+ )?(wh\w+|how)\b|\b(what|how)\b|\bwhich\b(?!.*\bwhich\b)", text)
    after = terms(text[asking.end() :]) if asking else []
    return tuple(after[:3] if len(after) > 1 else terms(text)[-3:])


def _core(text: str) -> str:
    """In a long message, the sentences that ask; the rest is background that no single passage would cover."""
    if columns(text) <= _LONG:
        return text.strip()
    said = list(dict.fromkeys(sentences(text)))
    asking = [sentence for sentence in said if sentence.endswith(("?", "？"))] or said[:1] + said[1:][-1:]
    return shorten(" ".join(asking[-3:]), 2 * _LONG)


def _is_name(word: str, *, opens: bool, shouting: bool) -> bool:
    if "_" in word or any(char.isdigit() for char in word):
        return True
    return not shouting and any(char.isupper() for char in word[opens:])
