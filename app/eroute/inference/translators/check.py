"""Wrong weights or a wrong token order give nonsense and no error, so translators get a known sentence."""

import re
from dataclasses import dataclass

from eroute.inference.translators.base import Translator
from eroute.inference.translators.catalogue import known_sentences
from eroute.inference.translators.tags import closest

# Half of the content words: a weak translator passes, and nonsense does not.
_WORDS_NEEDED = 2


@dataclass(frozen=True)
class CheckResult:
    source: str
    translation: str
    """Empty if the translator could make nothing of the source."""
    passed: bool


def known_sentence(language: str) -> str | None:
    sentences = known_sentences().sentences
    tag = closest(language, sentences)
    return sentences[tag] if tag else None


def check_translator(translator: Translator, language: str) -> CheckResult | None:
    """None if there is nothing to try: the language has no known sentence, or a table no row for it."""
    source = known_sentence(language)
    if source is None:
        return None
    [result] = translator.translate([source], language)
    if result.problem == "missing":
        return None
    words = re.findall(r"\w+", result.text.casefold())
    found = sum(any(word.startswith(tuple(stems)) for word in words) for stems in known_sentences().stems)
    return CheckResult(source, result.text, found >= _WORDS_NEEDED)
