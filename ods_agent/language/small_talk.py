"""Messages that need nothing from outside: greetings, talk about the assistant, jokes and sums.

A missed greeting costs one needless search, but a swallowed question gets no answer. So each rule asks that
nearly every word be accounted for: a word that it does not know is probably a subject to research.
"""

import re
import unicodedata

from ods_agent.core.text import HAN
from ods_agent.language import pattern
from ods_agent.language.words import STOP_WORDS, stem

_LONGEST = 160
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+")
_CHINESE = re.compile(f"[{HAN}]")


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


_GREETING = pattern("<<greeting>>")
_AFTER_GREETING = re.compile(r"\b(?:there|ods|again|today|later|soon|then|a lot|(?:so|very) much)\b|[吗呀啊啦\W]")

# In these, "you" is only the one who is asked.
_REQUEST = pattern("<<polite_request>>")
# In these, "you" may be anyone.
_ANYONE = re.compile(r"\b(?:how|where|when|why) (?:do|can|would|should) you\b|\b(?:if|when|can|could|should) you\b")
_HOW_TO = re.compile(r"\bhow (?:do|can|would|should) you \w+ (?!your\b|me\b|today\b)\w")
_ASSISTANT = re.compile(
    r"\b(?:you(?:rs?|rself|re)?|u|ur|(?:am i|i am|im) (?:talk|speak|chatt)ing"
    r"|(?:the|this) (?:ai|bot)s?$|the ai(?= ha)|the ais)\b"
)
_ABOUT_YOU = re.compile(
    r"\b(?:are you (?!able|aware|familiar|sure|supposed|allowed)|(?<!if )you (?:like|love|enjoy|prefer)\b"
    r"|^wh(?:at|ich|om?) (?:\w+ ){0,3}(?:do|did|are|were) you\b)"
)
_ASKING = re.compile(r"\b(?:wh(?:at|o|ich|ere|en|y)s?|hows?|tell|give|is|are|about|now)\b")
_GRATITUDE = re.compile(
    r"(?:thanks|thank you)(?: \w+ much)? for(?: \w+){1,5}|i (?:really )?appreciate (?:it|that|the help)"
    r"|i(?: a)?m (?:\w+ )?(?:grateful|thankful)|(?:it was )?(?:nice|good|great) (?:talking|chatting|to talk|to chat)"
)
_PLAIN = _stems(
    f"""{" ".join(STOP_WORDS)} able actually after again all always anyone anything around ask before best better call
    cool dont during else ever everything exactly example fine get give go going good got great hear here hows id im ive
    just kind know later let like list little lot many may million more most mostly much must never nice no not now ods
    often one originally other out outside please really right say see somebody someone something sometimes somewhere
    soon sort still stuff sure take tell thing think today too type u up ur use usually very wanna want way well whats
    wheres whos yes youd youre yours yourself youve"""
)
_PERSONAL = _stems(
    """ability activity address age ai alive animal answer appreciate artificial assist assistance assistant awesome
    bird birth birthday birthplace bored born boss bot build capable cat charge chat chatbot come company computer
    control conversation create creator day design develop dog dream eat employer engineer enjoy expert fact family
    favorite favourite feel free friend fun funny happy hate help helpful hobby home hometown human information
    intelligence interest invent job leisure life live love machine made maker manufacture married meet mood name
    nickname old order origin originate own owner parent pastime people person personality pet pleasure prefer program
    programmer question real refer relax reply report response robot sad skill sleep smart spare speak spend subject
    supervisor talk time topic town useful weekend work year young"""
)
_CHINESE_CHAT = pattern("<<unspaced_chat>>")

_JOKE = pattern("<<asks_for_a_joke>>")
_ABOUT_JOKES = pattern("<<asks_about_jokes>>")

_OPERATION = pattern("<<arithmetic>>")
_NUMBER_WORDS = _stems(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"""
)
_SUM_WORDS = _stems(
    "answer cube equal figure find help math need number result solution solve square together total value x"
)
_CHINESE_SUM = pattern("<<unspaced_sum>>")


def is_greeting(message: str) -> bool:
    """Whether it is a greeting, thanks or a farewell and nothing else."""
    rest, greetings = _GREETING.subn(" ", _plain(message))
    return bool(greetings) and not _AFTER_GREETING.sub("", rest)


def kind_of_chat(message: str) -> str | None:
    """What kind of message it seems to be, in words for the user, if it seems to need no search."""
    if len(message) > _LONGEST:
        return None
    text = _plain(message)
    sentence = " ".join(_TOKEN.findall(text))
    if _is_arithmetic(text):
        return "arithmetic"
    if _JOKE.search(sentence) and not _ABOUT_JOKES.search(sentence):
        return "a request for a joke"
    if _is_chinese_chat(sentence) if _CHINESE.search(text) else _is_chat(sentence, message):
        return "small talk"
    return None


def _plain(message: str) -> str:
    return re.sub("['’]", "", unicodedata.normalize("NFKC", message).casefold())


def _is_arithmetic(text: str) -> bool:
    rest, operations = _OPERATION.subn(" ", text)
    rest = re.sub("[零一二两三四五六七八九十百千万亿]+", " 0 ", _CHINESE_SUM.sub(" ", rest))
    tokens = [stem(token) for token in _TOKEN.findall(rest)]
    others = [token for token in tokens if not (token[:1].isdigit() or token in _NUMBER_WORDS)]
    return bool(operations) and len(others) < len(tokens) and set(others) <= _PLAIN | _SUM_WORDS


def _is_chat(sentence: str, as_written: str) -> bool:
    if _GRATITUDE.fullmatch(sentence) and not _ASKING.search(sentence):
        return True
    rest, greetings = _GREETING.subn(" ", _REQUEST.sub(" ", sentence))
    telling = [word for word in map(stem, rest.split()) if word not in _PLAIN]
    unknown = sum(word not in _PERSONAL for word in telling)
    if not _ASSISTANT.search(rest):
        return bool(greetings) and not unknown and not (telling and _ASKING.search(rest))
    if _HOW_TO.search(rest) or re.search(r"\d|(?<=\w )(?!I\b|AI\b)[A-Z]", as_written):
        return False
    # One unknown word may pass where "you" is plainly the assistant.
    personal = _ABOUT_YOU.search(rest) or (unknown < len(telling) and not _ANYONE.search(rest))
    return unknown <= bool(personal and not re.search(r"\b(?:about|with|on|for|in) (?!you)\w+$", rest))


def _is_chinese_chat(sentence: str) -> bool:
    rest = _GREETING.sub("", _REQUEST.sub("", sentence))
    unknown = _CHINESE_CHAT.sub("", rest).replace(" ", "")
    return bool(re.search("[你您]", rest)) and len(unknown) <= 2 and not re.search("[a-z0-9]", unknown)
