"""A question's terms as they show up in the pages read: in which spellings, and how much each tells."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import EVERYDAY, is_han, stem, terms

# Words that questions and documents commonly use for one another.
_ALIKE = [
    frozenset(term for term in terms(group) if len(term) > 1)
    for group in (
        "maximum max limit largest biggest highest",
        "minimum min smallest lowest",
        "big large size",
        "long length duration",
        "add added introduce new",
        "remove drop delete",
        "start begin began establish founded",
        "create make build",
        "author write writer",
        "born birth",
        "wife husband spouse married",
        "film movie",
        "cost price",
        "call name known",
        "locate situated based",
        "fast quick speed",
        "store keep save",
        "stop prevent disable",
        "修改 改变 更改 变更",
        "保存 存储 储存 存放",
        "查看 显示 列出",
        "设置 配置 设定",
        "默认 缺省",
        "创立 创建 创办 成立 创始",
        "举办 举行 召开",
        "发布 发售 推出 上市",
    )
]
# "Which version" asks for one. The answer need not use the word.
_KINDS = {
    "version": terms("version release 版本"),
    "path": terms("file directory folder path 文件 目录 路径"),
    "command": terms("command tool function method utility 命令 工具 函数"),
    "date": terms("year date 时间 日期"),
}
_SHARED_PREFIX = 6  # postgres and postgresql; also forgives a slip late in a long word
_MISSPELT = 6  # a shorter word is one slip from too many others


class Matcher:
    def __init__(self, question: Question, readings: Sequence[Reading]) -> None:
        self.question = question
        vocabulary = frozenset().union(*(reading.vocabulary for reading in readings))
        # Chinese has no spaces, so many of its pairs straddle two words. Those that no page has are such pairs.
        wanted = [term for term in question.terms if term in vocabulary or not (is_han(term) and len(term) == 2)]
        self._spellings = _spellings(wanted, vocabulary)
        self._spellings |= _compounds(question, vocabulary)
        self._shares: dict[frozenset[str], float] = {}
        self.found = {reading.number: self._by_passage(reading) for reading in readings}
        self.on_page = {
            reading.number: self.within(self._spellings.keys() & reading.vocabulary) for reading in readings
        }
        mentioned = frozenset().union(*self.on_page.values())
        self.unmentioned = [name for name in question.names if not _is_mentioned(name, mentioned)]
        self.weights = self._weigh(wanted)
        self.key_term = max((term for term in wanted if term in mentioned), key=self.weights.__getitem__, default="")

    def within(self, other_terms: Iterable[str]) -> frozenset[str]:
        """The question's terms that these stand for."""
        spellings = self._spellings
        return frozenset([asked for term in other_terms if term in spellings for asked in spellings[term]])

    def as_asked(self, term: str) -> tuple[str, ...]:
        return self._spellings.get(term, ())

    def share(self, found: Iterable[str]) -> float:
        found = frozenset(found)
        if found not in self._shares:
            self._shares[found] = math.fsum(self.weights[term] for term in found)
        return self._shares[found]

    def _by_passage(self, reading: Reading) -> list[frozenset[str]]:
        found: list[frozenset[str]] = [frozenset()] * len(reading.passages)
        for spelling, asked in self._spellings.items():
            for at in reading.positions.get(spelling, ()):
                found[at] = found[at].union(asked)
        return found

    def _weigh(self, wanted: list[str]) -> dict[str, float]:
        """Rarer terms weigh more, and the weights sum to one."""
        passages = [found for own in self.found.values() for found in own]
        counts = Counter(term for found in passages for term in found)
        pages = Counter(term for found in self.on_page.values() for term in found)
        whole_words = {terms(word)[0] for word in self.question.keywords}
        names = {terms(name)[0] for name in self.question.names if name.isalpha()}
        weights = {}
        for term in wanted:
            weight = math.log(2 + (len(passages) + 20) / (counts[term] + 3))
            if is_han(term):
                weight *= 0.4 * _cohesion(term, counts)  # a word of two characters has three terms
            elif term not in whole_words:
                weight *= 0.25  # part of an identifier
            elif term in names and len(self.on_page) > 2:
                # A name on every page is what the pages are about. They need not repeat it in the answer.
                weight *= 1.3 - 0.9 * (pages[term] / len(self.on_page)) ** 2
            if term in EVERYDAY or term in _KINDS.get(self.question.wanted, ()):
                weight *= 0.4
            # A page repeats its own subject, which makes that no less telling.
            weights[term] = weight * (1 + 0.4 * math.log((len(self.on_page) + 2) / (1 + max(1, pages[term]))))
        whole = math.fsum(weights.values())
        return {term: weight / whole for term, weight in weights.items()}


def _cohesion(term: str, counts: Counter[str]) -> float:
    """A pair of characters that straddles two words is rarer than the pairs on both its sides, but tells less."""
    pairs = {pair: count for pair, count in counts.items() if len(pair) == 2 and pair != term}
    before = max((count for pair, count in pairs.items() if pair[1] == term[0]), default=0)
    after = max((count for pair, count in pairs.items() if pair[0] == term[-1]), default=0)
    return min(1, math.sqrt((counts[term] + 1) / (min(before, after) + 1))) if len(term) == 2 else 1


def _is_mentioned(name: str, mentioned: frozenset[str]) -> bool:
    whole, *parts = terms(name)
    return whole in mentioned or (len(parts) > 1 and parts[-1][0].isdigit() and mentioned.issuperset(parts))  # MIX 4


def _compounds(question: Question, vocabulary: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """Two words of the question that a page writes as one, such as lineterminator."""
    pairs = [pair for pair in pairwise(question.keywords) if all(word.isascii() and word.isalpha() for word in pair)]
    joined = {stem(first + second): (terms(first)[0], terms(second)[0]) for first, second in pairs}
    return {term: parts for term, parts in joined.items() if term in vocabulary and term not in question.terms}


def _one_slip_apart(one: str, other: str) -> bool:
    """Whether a letter dropped, added, changed or moved turns one word into the other."""
    shortened = ({word[:at] + word[at + 1 :] for at in range(len(word) + 1)} for word in (one, other))
    return abs(len(one) - len(other)) < 2 and bool(set.intersection(*shortened))


def _spellings(wanted: list[str], vocabulary: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """For each term of the pages that stands for one of the question's: which."""
    by_prefix = {term[:_SHARED_PREFIX]: term for term in wanted if len(term) >= _SHARED_PREFIX and term.isalpha()}
    spellings = {
        other: term
        for other in vocabulary
        if (term := by_prefix.get(other[:_SHARED_PREFIX])) and other.isalpha() and abs(len(other) - len(term)) <= 3
    }
    for term in wanted:
        if term not in vocabulary and term not in spellings.values() and len(term) >= _MISSPELT and term.isalpha():
            spellings |= {other: term for other in vocabulary if other[0] == term[0] and _one_slip_apart(term, other)}
    spellings |= {other: term for term in wanted for group in _ALIKE if term in group for other in group}
    spellings |= {term: term for term in wanted}
    return {other: (term,) for other, term in spellings.items()}
