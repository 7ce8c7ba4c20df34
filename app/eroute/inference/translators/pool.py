"""Keeps translators loaded, queued and retried, and unloads those that only shadow work needs."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Hashable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple

from eroute import limits
from eroute.errors import ErouteError, Unavailable
from eroute.inference.batching import Batcher, Priority
from eroute.inference.translators.base import Translation, Translator, TranslatorChoice, TranslatorOutage

log = logging.getLogger(__name__)

SHADOW_ONLY_MODELS = 2
_LONGEST_PAUSE = 60.0
_HUNG_AFTER = 300.0


class _Job(NamedTuple):
    text: str
    language: str


def _load_politely(load: Callable[[], Translator]) -> Translator:
    """On Linux a thread passes its niceness to those it starts, so the model's threads yield to encoders."""
    loaded: Future[Translator] = Future()

    def run() -> None:
        try:
            if sys.platform == "linux":
                os.nice(5)
            loaded.set_result(load())
        except Exception as error:
            loaded.set_exception(error)

    # A daemon, so that a download does not hold up the exit.
    threading.Thread(target=run, name="load translator", daemon=True).start()
    return loaded.result()


class TranslatorSlot:
    """One translator behind its own queue. After a failure it is left alone for a growing pause."""

    def __init__(
        self, choice: TranslatorChoice, load: Callable[[], Translator], pool: "TranslatorPool"
    ) -> None:
        self.choice = choice
        self.error: str | None = None
        self.last_used = 0.0
        self.queue: Batcher[_Job, Translation] = Batcher(
            choice.title,
            self._work,
            group=lambda job: job.language,
            size=lambda _: choice.batch_size,
            workers=choice.workers,
            capacity=2 * limits.BATCH_ITEMS,
        )
        self._load, self._pool = load, pool
        self._translator: Translator | None = None
        self._loading = threading.Lock()
        self._recovering = threading.Lock()
        self._pause = 1.0
        self._retry_at = self._answered_at = 0.0

    @property
    def loaded(self) -> bool:
        return self._translator is not None

    @property
    def ready(self) -> bool:
        return self.loaded and self.error is None

    @property
    def resting(self) -> bool:
        return time.monotonic() < self._retry_at

    def load(self) -> Translator:
        """May download and convert. Raises TranslatorOutage."""
        with self._loading:
            self.last_used = time.monotonic()
            if translator := self._translator:
                return translator
            if self.choice.heavy:
                self._pool.make_room(self)
            try:
                translator = _load_politely(self._load)
            except Exception as error:
                raise self.fail(error) from error
            self._translator, self.error = translator, None
            return translator

    def unload(self) -> None:
        """A batch that is running keeps the model until it ends."""
        self._translator = None

    def submit(self, texts: Sequence[str], language: str, priority: Priority) -> list[Future[Translation]]:
        """For requests, which neither load a translator nor wait on one that is known to be down."""
        if not self.ready:
            raise TranslatorOutage(self.error or f"{self.choice.title} is not loaded yet.")
        return self.queue.submit([_Job(text, language) for text in texts], priority)

    def translate(self, texts: Sequence[str], language: str, priority: Priority) -> list[Translation]:
        """For background work: loads if need be, and waits."""
        if self.resting:
            raise TranslatorOutage(str(self.error))
        self.load()
        # Like lengths in one batch waste the least on padding, and long ones first keep all workers busy.
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        try:
            results = self.queue.run([_Job(texts[index], language) for index in order], priority, _HUNG_AFTER)
        except TimeoutError:
            raise self.fail(TranslatorOutage(f"{self.choice.title} does not answer.")) from None
        return [result for _, result in sorted(zip(order, results, strict=True), key=lambda pair: pair[0])]

    def recover(self, language: str) -> None:
        """In the background, load it and see whether it answers."""
        if self.ready or self.resting or not self._recovering.acquire(blocking=False):
            return

        def probe() -> None:
            with suppress(Unavailable):
                if self.loaded:
                    self.translate(["Hello."], language, Priority.LIVE)
                else:
                    self.load()
            self._recovering.release()

        threading.Thread(target=probe, name="recover translator", daemon=True).start()

    def missed(self, seconds: float) -> None:
        """A request gave up waiting. That is an outage only if no one else was answered meanwhile."""
        if time.monotonic() - self._answered_at >= seconds:
            self.fail(TranslatorOutage(f"It gave no answer within {seconds:g} seconds."))

    def fail(self, error: Exception) -> TranslatorOutage:
        # Only eroute's own messages are known to hold no text and no key.
        cause = str(error) if isinstance(error, ErouteError) else f"It fails with {type(error).__name__}."
        if cause != self.error:
            log.warning("The translator %s is down. %s", self.choice.title, cause)
        self.error = cause
        if not self.resting:
            self._retry_at = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return TranslatorOutage(cause)

    def close(self) -> None:
        self.queue.close(patience=5)
        if self._translator:
            self._translator.close()

    def _work(self, jobs: list[_Job]) -> list[Translation]:
        translator = self.load()
        try:
            results = translator.translate([job.text for job in jobs], jobs[0].language)
        except Exception as error:
            raise self.fail(error) from error
        self.error, self._pause, self._retry_at = None, 1.0, 0.0
        self._answered_at = time.monotonic()
        return results


class TranslatorPool:
    def __init__(self) -> None:
        self.slots: dict[Hashable, TranslatorSlot] = {}
        self.serving: Collection[TranslatorSlot] = ()
        """The slots that some route answers with. They are never unloaded."""

    def slot(self, key: Hashable, choice: TranslatorChoice, load: Callable[[], Translator]) -> TranslatorSlot:
        if key not in self.slots:
            self.slots[key] = TranslatorSlot(choice, load, self)
        return self.slots[key]

    def make_room(self, newcomer: TranslatorSlot) -> None:
        if newcomer in self.serving:
            return
        spare = [s for s in self.slots.values() if s.loaded and s.choice.heavy and s not in self.serving]
        for slot in sorted(spare, key=lambda slot: -slot.last_used)[SHADOW_ONLY_MODELS - 1 :]:
            slot.unload()

    def close(self) -> None:
        for slot in self.slots.values():
            slot.close()
