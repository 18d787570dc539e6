"""What a question is about."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ods_agent.evidence.sentences import sentences
from ods_agent.evidence.words import is_han, terms, word_terms, words
from ods_agent.text import columns, shorten

_LONG = 500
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
_WANTS_NUMBER = re.compile(
    r"(?i)\bhow (many|much|long|often|old|far|large|big)\b|^\W*when\b|\bwh(at|ich) (\w+ )?(year|date|version|percent)"
    r"|多少|多[久长大高远]|几[个种名位次岁月号]|什么时[候间]|何时|哪一?[年天]|哪个版本"
)
_WANTS_EXPLANATION = re.compile(
    r"(?i)\bhow (to|do|does|can|should|would)\b|\b(why|should I|steps)\b|怎[么样]|如何|为[什何]|步骤"
)


@dataclass(frozen=True)
class Question:
    text: str
    keywords: tuple[str, ...]  # as the user wrote them
    terms: tuple[str, ...]
    names: tuple[str, ...]  # the keywords that name something
    wants_number: bool  # such as a count, a date or a version
    wants_explanation: bool  # a how or a why, which one sentence seldom settles


@lru_cache(maxsize=256)
def analyse(text: str) -> Question:
    text = _core(OPERATOR.sub(" ", ADDRESS.sub(" ", text)))
    found = words(_ASKING.sub(" ", text))
    chinese = any(map(is_han, found))
    keywords = tuple(dict.fromkeys(word for word in found if (terms(word) if is_han(word) else word_terms(word))))
    shouting = not chinese and len(found) > 3 and all(word[0].isupper() for word in found if word[0].isalpha())
    openers = {word for sentence in sentences(text) for word in words(sentence)[:1]}
    names = tuple(
        word
        for word in keywords
        if not is_han(word) and (chinese or _is_name(word, opens=word in openers, shouting=shouting))
    )
    every_term = tuple(dict.fromkeys(terms(" ".join(keywords))))
    return Question(
        text, keywords, every_term, names, bool(_WANTS_NUMBER.search(text)), bool(_WANTS_EXPLANATION.search(text))
    )


def _core(text: str) -> str:
    """In a long message, the sentences that ask; the rest is background that no single passage would cover."""
    if columns(text) <= _LONG:
        return text.strip()
    said = list(dict.fromkeys(sentences(text)))
    asking = [sentence for sentence in said if sentence.endswith(("?", "？"))] or said[:1] + said[1:][-1:]
    return shorten(" ".join(asking[-3:]), _LONG)


def _is_name(word: str, *, opens: bool, shouting: bool) -> bool:
    if "_" in word or any(char.isdigit() for char in word):
        return True
    return not shouting and any(char.isupper() for char in word[opens:])
