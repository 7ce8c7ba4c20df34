"""Discovery from a file: the service's own upload and shadow work, run to the end in the foreground."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from eroute.errors import Unavailable
from eroute.inference.batching import Priority
from eroute.routing.rounds import Round
from eroute.routing.service import Service
from eroute.schemas import PathAccuracy
from eroute.store.tables import pairs

# Small at first, since a language that gains much is decided within a few dozen texts.
_FIRST_SLICE, _LARGEST_SLICE = 32, 64


def shadow_everything(
    service: Service, task: str, on_progress: Callable[[str, int], None] = lambda *_: None
) -> dict[str, str]:
    """Work until each round is decided or has nothing left. Returns the cause for each language that failed."""
    stopping = threading.Event()
    failures: dict[str, str] = {}

    def finish(open_round: Round) -> None:
        size = _FIRST_SLICE
        try:
            while not stopping.is_set() and service.shadow.has_work(open_round):
                done = service.shadow.work_on(open_round, size, Priority.BULK)
                on_progress(open_round.language, done)
                size = min(2 * size, _LARGEST_SLICE)
                if not done:
                    stopping.wait(0.2)  # a server has the round for now
        except Unavailable as error:
            failures[open_round.language] = str(error)

    open_rounds = [route.collecting for route in service.book.routes[task].values() if route.collecting]
    # Two at a time, so that one's translation fills the CPUs while the other is being counted.
    with ThreadPoolExecutor(2) as pool:
        try:
            list(pool.map(finish, open_rounds))
        except BaseException:
            stopping.set()
            service.models.close()
            raise
    service.book.refresh()
    return failures


def accuracies(service: Service, rounds: Sequence[Round]) -> dict[str, PathAccuracy]:
    """Each path's accuracy on the examples that have counted, by language."""
    count = sa.func.count()
    query = sa.select(
        count,
        count.filter(pairs.c.direct == pairs.c.label),
        count.filter(pairs.c.translated == pairs.c.label),
    ).where(pairs.c.lane == "example", pairs.c.seq.is_not(None), pairs.c.label.is_not(None))
    found = {}
    with service.database.read() as connection:
        for one in rounds:
            rows, direct, translated = connection.execute(query.where(pairs.c.round_id == one.id)).one()
            if rows:
                found[one.language] = PathAccuracy(
                    rows=rows, direct=direct / rows, translate=translated / rows
                )
    return found
