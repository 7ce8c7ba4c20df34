"""One language's use of a translator. A service that lacks one language stays up for the others."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

from eroute.errors import Unavailable
from eroute.inference.batching import Priority
from eroute.inference.translators.base import MixingTranslator, Translation, TranslatorOutage
from eroute.inference.translators.pool import Health, Job, TranslatorSlot

_HUNG_AFTER = 300.0


class Channel:
    def __init__(self, slot: TranslatorSlot, language: str) -> None:
        self.slot, self._language = slot, language
        self._health = Health(f"{slot.choice.title} for {language}")
        self._recovering = threading.Lock()

    @property
    def error(self) -> str | None:
        return self.slot.loading.error or self._health.error

    @property
    def resting(self) -> bool:
        return self.slot.loading.resting or self._health.resting

    @property
    def _ready(self) -> bool:
        return self.slot.translator is not None and self.error is None

    def submit(self, texts: Sequence[str], priority: Priority) -> list[Future[Translation]]:
        """For requests, which neither load a translator nor wait on one that is known to be down."""
        if not self._ready:
            raise TranslatorOutage(self.error or f"{self.slot.choice.title} is not loaded yet.")
        # Single requests fill a batch only together. Bulk work fills its own, and keeps like lengths together.
        mixable = priority is Priority.LIVE and isinstance(self.slot.translator, MixingTranslator)
        return self.slot.queue.submit(
            [Job(text, self._language, self._health, mixable) for text in texts], priority
        )

    def missed(self, seconds: float) -> None:
        """A request gave up waiting. That is an outage only if no one else was answered meanwhile."""
        if time.monotonic() - self.slot.answered_at >= seconds:
            self._health.fail(TranslatorOutage(f"It gave no answer within {seconds:g} seconds."))

    def translate(self, texts: Sequence[str], priority: Priority) -> list[Translation]:
        """For background work: loads if need be, and waits."""
        if self.resting:
            raise TranslatorOutage(str(self.error))
        self.slot.load()
        # Like lengths in one batch waste the least on padding, and long ones first keep all workers busy.
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        jobs = [Job(texts[index], self._language, self._health) for index in order]
        try:
            results = dict(zip(order, self.slot.queue.run(jobs, priority, _HUNG_AFTER), strict=True))
        except TimeoutError:
            raise self._health.fail(TranslatorOutage(f"{self.slot.choice.title} does not answer.")) from None
        return [results[index] for index in range(len(texts))]

    def recover(self) -> None:
        """In the background, load the translator or see whether it answers again."""
        if self._ready or self.resting or not self._recovering.acquire(blocking=False):
            return

        def probe() -> None:
            with suppress(Unavailable):
                self.translate(["Hello."] if self._health.error else [], Priority.LIVE)
            self._recovering.release()

        threading.Thread(target=probe, name="recover translator", daemon=True).start()
