"""Keeps translators loaded behind their queues, and unloads those that only shadow work needs."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Hashable
from concurrent.futures import Future
from typing import NamedTuple

from eroute import limits
from eroute.errors import ErouteError
from eroute.inference.batching import Batcher
from eroute.inference.translators.base import (
    MixingTranslator,
    Translation,
    Translator,
    TranslatorChoice,
    TranslatorOutage,
)

log = logging.getLogger(__name__)

SHADOW_ONLY_MODELS = 2
_LONGEST_PAUSE = 60.0


class Health:
    """The last failure, after which whatever failed is left alone for a growing pause."""

    def __init__(self, title: str) -> None:
        self.error: str | None = None
        self._title, self._pause, self._retry_at = title, 1.0, 0.0

    @property
    def resting(self) -> bool:
        return time.monotonic() < self._retry_at

    def fail(self, error: Exception) -> TranslatorOutage:
        # Only eroute's own messages are known to hold no text and no key.
        cause = str(error) if isinstance(error, ErouteError) else f"It fails with {type(error).__name__}."
        if cause != self.error:
            log.warning("The translator %s is down. %s", self._title, cause)
        self.error = cause
        if not self.resting:
            self._retry_at = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return TranslatorOutage(cause)

    def succeed(self) -> None:
        self.error, self._pause, self._retry_at = None, 1.0, 0.0


class Job(NamedTuple):
    text: str
    language: str
    health: Health
    mixable: bool = False
    """It may share a batch with other languages."""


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
    """One translator, which several languages may share."""

    def __init__(
        self, choice: TranslatorChoice, load: Callable[[], Translator], pool: "TranslatorPool"
    ) -> None:
        self.choice = choice
        self.loading = Health(choice.title)
        self.translator: Translator | None = None
        self.last_used = self.answered_at = 0.0
        self.queue: Batcher[Job, Translation] = Batcher(
            choice.title,
            self._work,
            group=lambda job: None if job.mixable else job.language,
            size=lambda _: choice.batch_size,
            workers=choice.workers,
            capacity=2 * limits.BATCH_ITEMS,
        )
        self._load, self._pool = load, pool
        self._one_load = threading.Lock()

    def load(self) -> Translator:
        """May download and convert. Raises TranslatorOutage."""
        with self._one_load:
            self.last_used = time.monotonic()
            if translator := self.translator:
                return translator
            if self.loading.resting:
                raise TranslatorOutage(str(self.loading.error))
            if self.choice.heavy:
                self._pool.make_room(self)
            try:
                self.translator = translator = _load_politely(self._load)
            except Exception as error:
                raise self.loading.fail(error) from error
            self.loading.succeed()
            return translator

    def _work(self, jobs: list[Job]) -> list[Translation]:
        translator, concerned = self.load(), {job.health for job in jobs}
        try:
            if isinstance(translator, MixingTranslator):
                results = translator.translate_mixed([(job.text, job.language) for job in jobs])
            else:
                results = translator.translate([job.text for job in jobs], jobs[0].language)
        except Exception as error:
            outage, *_ = [health.fail(error) for health in concerned]
            raise outage from error
        self.answered_at = time.monotonic()
        for health in concerned:
            health.succeed()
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
        spare = [s for s in self.slots.values() if s.translator and s.choice.heavy and s not in self.serving]
        for slot in sorted(spare, key=lambda slot: -slot.last_used)[SHADOW_ONLY_MODELS - 1 :]:
            slot.translator = None  # a batch that is running keeps the model until it ends

    def close(self) -> None:
        for slot in self.slots.values():
            slot.queue.close(patience=5)
            if slot.translator:
                slot.translator.close()
