"""The demo's config, with the best translators that this machine can get."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from eroute.config.environment import Environment
from eroute.config.tasks import Config, Encoders, parse_config
from eroute.demo.tickets import LANGUAGES, TASK, read_tickets, write_originals
from eroute.errors import Unavailable
from eroute.inference.model_cache import ModelCache
from eroute.inference.translators.base import TranslatorChoice
from eroute.inference.translators.choice import TranslatorCatalogue

FOREIGN = LANGUAGES[1:]
_ENCODER_MB = {"direct": 480, "translate": 90}


def _config(folder: Path, used: list[str], **translators: Any) -> Config:
    labels = sorted({ticket.label for ticket in read_tickets()})
    task = {"labels": labels, "languages": LANGUAGES, "translators": used}
    return parse_config({"tasks": {TASK: task}, "translators": translators}, folder)


def _choices(environment: Environment, translator: str) -> dict[str, TranslatorChoice]:
    config = _config(environment.home, [translator])
    catalogue = TranslatorCatalogue(config, ModelCache(environment.model_cache), environment.threads)
    return {one: choice for one in FOREIGN if (choice := catalogue.choose(config.tasks[TASK], one))}


def megabytes_to_download(environment: Environment) -> tuple[int, int]:
    """For the encoders, and for OPUS-MT."""
    cache = ModelCache(environment.model_cache)
    encoders = sum(_ENCODER_MB[path] for path, ref in Encoders() if not cache.cached(ref))
    return encoders, sum(choice.download_mb or 0 for choice in _choices(environment, "opus-mt").values())


def demo_config(environment: Environment, say: Callable[[str], None]) -> Config:
    """OPUS-MT or, if it cannot be had, Apertium. Languages that are left get the English originals."""
    working: list[str] = []
    for translator in ("opus-mt", "apertium"):
        cause = None
        for language, choice in _choices(environment, translator).items():
            try:
                choice.load(None).close()
                working.append(language)
            except Unavailable as error:
                cause = cause or str(error)
        if cause:
            say(f"{translator} is not available{' for every language' if working else ''}. {cause}")
        if working:
            break
    left = [language for language in FOREIGN if language not in working]
    if not left:
        return _config(environment.home, [translator])
    say(
        f"For {', '.join(left)} the sample's English originals stand in for a translator. "
        "That is a perfect translator, so their gains are upper bounds."
    )
    table = environment.home / "english-originals"
    write_originals(table, left)
    return _config(environment.home, ["originals", translator], originals={"kind": "table", "path": table})
