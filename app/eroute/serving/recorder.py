"""Stores requests as pairs, and then what they were answered, without holding up their replies for long."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from eroute.errors import Unavailable
from eroute.evidence.answers import Served, add_served
from eroute.evidence.log import Ledger
from eroute.evidence.sampling import Place, Sample, add_samples, withdraw
from eroute.inference.batching import Batcher, Priority
from eroute.store.rounds import Round

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.0
_PAUSE_SECONDS = 2.0

Places = list[Place | None]


class SampledRequest(NamedTuple):
    round: Round
    samples: Sequence[Sample] = ()
    served: Sequence[Served] = ()
    refused: Sequence[Place] = ()


class Recorder:
    """Requests that arrive together share a transaction."""

    def __init__(self, ledger: Ledger, on_new_pairs: Callable[[str, str], None]) -> None:
        self._ledger, self._on_new_pairs = ledger, on_new_pairs
        self._paused_until = 0.0
        self.queue: Batcher[SampledRequest, Places] = Batcher(
            "recorder",
            self._store,
            group=lambda one: one.round.id,
            size=lambda _: 64,
            workers=1,
            capacity=2000,
        )

    @property
    def is_taking(self) -> bool:
        """False for a moment after the database was down or behind."""
        return time.monotonic() >= self._paused_until

    async def record(self, requests: Sequence[SampledRequest]) -> list[Places | None]:
        """Where each one's samples are, or None if it is not known to be committed."""
        places: list[Places | None] = []
        try:
            for stored in self.queue.submit(requests, Priority.LIVE):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    places.append(await asyncio.wrap_future(stored))
        except Exception as error:
            # Whatever is wrong with the database, the caller still gets an answer.
            if not isinstance(error, TimeoutError | Unavailable):
                log.exception("A pair could not be stored")
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
        return places + [None] * (len(requests) - len(places))

    def _store(self, requests: list[SampledRequest]) -> list[Places]:
        into = requests[0].round
        with self._ledger.open(into.id) as evidence:
            positions = evidence.round.positions
            samples = [request.samples for request in requests]
            places = add_samples(evidence, samples) if any(samples) else [[] for _ in samples]
            add_served(evidence, [one for request in requests for one in request.served])
            if refused := [one.pair_id for request in requests for one in request.refused]:
                withdraw(evidence, refused)
        if evidence.round.positions > positions:
            self._on_new_pairs(into.task, into.language)
        return places
