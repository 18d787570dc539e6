"""Making a follow-up such as "and on Windows?" stand alone, by rule. A thread keeps its subject until it changes."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ods_agent.core.records import Earlier, Page
from ods_agent.decision.planning.lanes import is_greeting
from ods_agent.evidence.question import analyse
from ods_agent.language import pattern
from ods_agent.language.words import is_han, terms

_ELLIPSIS = pattern(r"(?i)\W*(?:<<opens_a_follow_up>>)+(.+?)[\s呢?？.。]*|(.+?)呢\W*")
_PREPOSITION = re.compile(r"(?i)(on|in|for|with|under|at|from|since|before|after) ")
_ASKS = pattern("(?i)<<opens_a_question>>")
_OWNED = re.compile(r"(.+?)的.+?([是有在为].*)")  # whose, and what is asked of it
_POINTS_BACK = pattern("(?i)<<points_back>>")
_FEW_WORDS = 2  # so short a question cannot bring a subject of its own
_MOST_AT_HAND = 20


def standing_alone(follow_up: str, earlier: Earlier) -> str:
    match = _ELLIPSIS.fullmatch(follow_up)
    rest = (match[1] or match[2]).strip() if match else follow_up
    if is_greeting(follow_up) or is_greeting(earlier.question):
        return follow_up
    if match and not _ASKS.match(rest) and not _POINTS_BACK.search(rest):
        return _swapped(earlier.question, rest)
    subject = subject_of(earlier)
    if set(terms(subject)) <= set(terms(rest)) or not _leans_on(earlier, rest, opens_as_one=bool(match)):
        return follow_up
    if is_han(subject[-1:]) and re.match("[它他她]", rest):
        return subject + rest[1:]
    if _POINTS_BACK.search(rest) and len(analyse(rest).keywords) <= _FEW_WORDS:  # "Can I turn that off?"
        subject = " ".join([subject, *(word for word in _focus_of(earlier) if word not in subject)])
    return f"{rest[0].upper()}{rest[1:].rstrip('?？ ')} ({subject})?"


def subject_of(earlier: Earlier) -> str:
    """What the thread is about: its first question's names, and the words that the cited pages have in their titles."""
    if earlier.subject:
        return earlier.subject
    asked, titles = analyse(earlier.question), " ".join(source.title for source in earlier.sources if source.cited)
    if owned := _OWNED.fullmatch(asked.text):
        return owned[1].strip()
    found = [word if word in asked.names else _part_in(word, titles) for word in asked.keywords]
    return " ".join(list(filter(None, found))[:4] or asked.keywords[: 1 if is_han(asked.text) else None][-3:])


def subject_after(question: str, earlier: Earlier) -> str:
    """The subject once this question is asked; nothing if it has changed, so that the next turn works it out anew."""
    subject = subject_of(earlier)
    return subject if set(terms(subject)) <= set(terms(question)) else ""


def pages_at_hand(question: str, pages: Sequence[Page]) -> list[Page]:
    """Of all that a thread has read, those that have the question's names or half of its words."""
    asked = analyse(question)
    wanted = [term.removesuffix("i") for term in asked.terms if len(term) > 1]  # stemming turns a final y into i

    def share(page: Page) -> float:
        text = f"{page.title} {page.text}".lower()
        named = any(name.lower() in text for name in asked.names)
        return sum(term in text for term in wanted) / (len(wanted) or 1) + named / 2

    shares = {page.url: share(page) for page in pages}
    best = sorted((url for url in shares if shares[url] >= 0.5), key=lambda url: -shares[url])[:_MOST_AT_HAND]
    return [page for page in pages if page.url in best]


def _leans_on(earlier: Earlier, question: str, *, opens_as_one: bool) -> bool:
    """As against changing the subject."""
    asked = analyse(question)
    names = [name for name in asked.names if name.isalpha()]  # a number or an identifier is a detail, not a subject
    if pointer := _POINTS_BACK.search(question):
        return not any(name in question[: pointer.start()] for name in names)
    if names:
        return False
    # Two Chinese characters make a word, and many of their pairs straddle two words.
    wanted = [term for term in asked.terms if len(term) == 1 or not is_han(term)]
    if opens_as_one or sum(0.5 if is_han(term) else 1 for term in wanted) <= _FEW_WORDS:
        return True
    cited = {source.url for source in earlier.sources if source.cited}
    known = {term for page in earlier.pages if page.url in cited for term in terms(page.text)}
    return 2 * len(known.intersection(wanted)) >= len(wanted)


def _focus_of(earlier: Earlier) -> list[str]:
    """The words of the last question that stand in the headings above its answer."""
    headings = " ".join(
        heading for claim in earlier.claims[:1] for cited in claim.passages for heading in cited.headings
    )
    return [part for word in analyse(earlier.question).keywords if (part := _part_in(word, headings))][:3]


def _part_in(word: str, titles: str) -> str:
    """The word if a title has it. Of a run of Chinese, the longest part that one has."""
    if not is_han(word):
        return word if terms(word)[0] in terms(titles) else ""
    common = SequenceMatcher(None, word, titles, autojunk=False).find_longest_match()
    return word[common.a : common.a + common.size] if common.size > 1 else ""


def _swapped(earlier: str, new: str) -> str:
    """The earlier question with `new` in place of its counterpart, or added if it has none."""
    stem, names = earlier.rstrip("?？.。 "), analyse(earlier).names
    mark = earlier[len(stem) :].strip()
    if preposition := _PREPOSITION.match(new):
        # The last phrase with the same preposition.
        if old := re.fullmatch(rf"(?is)(.*)\b{preposition[1]} (?:the )?\S+(?-i:(?: [A-Z\d]\S*)*)(.*)", stem):
            return f"{old[1]}{new}{old[2]}{mark}"
    elif (new_names := analyse(f"of {new}").names) and names:
        alike = [name for name in names if _kind(name) == _kind(new_names[0])]
        if alike and new_names[0] not in names:
            head, _, tail = stem.rpartition(alike[-1])
            return f"{head}{new_names[0] if is_han(new[-1]) else new}{tail}{mark}"
    if (owned := _OWNED.fullmatch(earlier)) and is_han(new):
        return f"{owned[1]}的{new}{owned[2]}"
    return f"{stem} {new}{mark}"


def _kind(name: str) -> str:
    return "number" if name[0].isdigit() else "identifier" if "_" in name else "name"
