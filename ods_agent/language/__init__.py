"""All that differs by language. Each file in `locales/` holds one language's words, and is found by being there."""

import pkgutil
import re
from functools import cache
from importlib import import_module
from types import ModuleType

from ods_agent.language import locales
from ods_agent.language.locales import english

_FOUND = [import_module(found.name) for found in pkgutil.iter_modules(locales.__path__, f"{locales.__name__}.")]
LOCALES: dict[str, ModuleType] = {locale.CODE: locale for locale in [english, *_FOUND]}
_NAMES: dict[str, str] = dict(
    re.findall(
        r"(\w+) (\w+)",
        "ar Arabic, bg Bulgarian, bn Bengali, ca Catalan, cs Czech, da Danish, de German, el Greek, es Spanish,"
        "fa Persian, fi Finnish, fr French, he Hebrew, hi Hindi, hu Hungarian, id Indonesian, it Italian, ja Japanese,"
        "ko Korean, ms Malay, nl Dutch, no Norwegian, pl Polish, pt Portuguese, ro Romanian, ru Russian, sk Slovak,"
        "sv Swedish, sw Swahili, ta Tamil, th Thai, tr Turkish, uk Ukrainian, ur Urdu, vi Vietnamese",
    )
)


def locale_of(language: str) -> ModuleType:
    """`language` is a code such as zh or zh-tw."""
    return LOCALES.get(re.split("[-_]", language)[0], english)


def say(language: str, phrase: str, *values: object) -> str:
    text: str = getattr(locale_of(language), "PHRASES", {}).get(phrase) or english.PHRASES[phrase]
    return text.format(*values)


def label(language: str, name: str, *values: object) -> str:
    """For the HTML page. A name without a label, such as that of a user's skill, stands for itself."""
    text: str | None = getattr(locale_of(language), "LABELS", {}).get(name) or english.LABELS.get(name)
    return text.format(*values) if text else name


def language_name(code: str) -> str:
    """A model can write any language, though without a locale the report's fixed words are English."""
    return getattr(LOCALES.get(code), "NAME", None) or _NAMES.get(code, f"the language with the code {code}")


def region_of(language: str) -> str:
    return getattr(locale_of(language), "REGION", english.REGION)


def in_any_language(phrase: str) -> str:
    """A regular expression for one of our own phrases, to know a report by ods."""
    return f"(?:{'|'.join(re.escape(say(code, phrase)) for code in LOCALES)})"


@cache
def pattern(template: str, flags: int = 0) -> re.Pattern[str]:
    """A regular expression in which each `<<name>>` stands for that cue in any language."""

    def forms_of(name: re.Match[str]) -> str:
        forms = [locale.CUES[name[1]] for locale in LOCALES.values() if name[1] in getattr(locale, "CUES", {})]
        if not forms:
            raise LookupError(f"No language has the cue {name[1]}")
        return f"(?:{'|'.join(forms)})"

    return re.compile(re.sub(r"<<(\w+)>>", forms_of, template), flags)
