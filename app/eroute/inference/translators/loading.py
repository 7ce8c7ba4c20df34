"""From a Hub id or a folder to a working translator: fetch, convert, check, load."""

import logging
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from eroute.config.base import ModelRef
from eroute.errors import ModelUnavailable
from eroute.inference.model_cache import ModelCache
from eroute.inference.translators.base import Translator, TranslatorOutage
from eroute.inference.translators.catalogue import listing
from eroute.inference.translators.check import check_translator
from eroute.inference.translators.model import PRECISION, ModelTranslator
from eroute.inference.translators.tokens import Pieces

log = logging.getLogger(__name__)


def load_model(
    cache: ModelCache,
    ref: ModelRef,
    revision: str | None,
    *,
    prompt: str | None,
    device: str,
    threads: int,
    check: Sequence[str],
    strict: bool,
) -> ModelTranslator:
    """A fresh conversion is tried on the known sentences of the languages in `check`.

    If it gets none right, `strict` discards it. That suits only a model that is known to be a general
    translator: a user's own may be made for one narrow domain, so it is kept, with a warning.
    """
    if (listed := listing(ref.model)) and "-NC" in listed.licence:
        log.warning("%s is licensed for non-commercial use only (%s)", ref.model, listed.licence)
    try:
        checkpoint = cache.fetch(ref, revision)
        if ref.folder and revision not in (None, checkpoint.revision):
            raise ModelUnavailable(
                f"The files of {checkpoint.name} have changed.", hint="Restart, to test them in a new round."
            )
        pieces = Pieces(checkpoint, prompt)

        def check_draft(draft: Path) -> None:
            with closing(ModelTranslator(checkpoint, pieces, draft, "cpu", 1)) as translator:
                complaint = _complaint(translator, check)
            if complaint and strict:
                raise ModelUnavailable(f"{checkpoint.name} was converted and discarded: {complaint}.")
            if complaint:
                log.warning("%s may not translate well: %s", checkpoint.name, complaint)

        converted = cache.converted(checkpoint, PRECISION, check_draft)
        return ModelTranslator(checkpoint, pieces, converted, device, threads)
    except (OSError, RuntimeError, ValueError) as error:
        raise ModelUnavailable(f"Cannot load {ref.model}: {error}") from error


def _complaint(translator: Translator, languages: Sequence[str]) -> str | None:
    """None if one known sentence comes out right, or if there is none to try."""
    complaint = None
    for language in languages:
        try:
            result = check_translator(translator, language)
        except TranslatorOutage as error:
            # The model may lack this language and still serve the others that share it.
            complaint = complaint or error.message.rstrip(".")
            continue
        if result and result.passed:
            return None
        if result:
            complaint = complaint or f"it turns {result.source!r} into {result.translation!r}"
    return complaint
