"""What keeps a process in step with the database: its rounds, its models, retention and scheduled watches."""

import itertools
import logging
import threading
from contextlib import suppress

from eroute.errors import DatabaseUnavailable
from eroute.evidence import admin, retention
from eroute.evidence.log import Ledger
from eroute.evidence.routes import open_missing_rounds, take_up
from eroute.evidence.showings import Showings
from eroute.inference.supervisor import Supervisor
from eroute.serving.table import RouteTable

log = logging.getLogger(__name__)

REFRESH_SECONDS = 2.0
_TURNS_BETWEEN_CLAIMS = 30


class Upkeep:
    def __init__(self, ledger: Ledger, table: RouteTable, supervisor: Supervisor, showings: Showings) -> None:
        self._ledger, self._table, self._supervisor, self._showings = ledger, table, supervisor, showings
        self._turns = itertools.count(1)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(5)

    def take_up_rounds(self, *, served: bool) -> None:
        """Open the rounds that this config lacks. Only served ones hand their path on to a later config."""
        with self._ledger.database.write() as connection:
            open_missing_rounds(connection, self._table.wanted)
        self._table.refresh()
        for task, routes in self._table.routes.items():
            take_up(self._ledger, self._table.paths[task].spec, routes.values(), served=served)
        self._table.refresh()

    def keep_models(self) -> None:
        table = self._table
        serving = (path for task in table.paths for path in table.serving_paths(task))
        shadowing = (path for route in table if route.collecting for path in table.every_path(route))
        self._supervisor.keep(
            *([one for path in paths for one in path.models] for paths in (serving, shadowing))
        )

    def turn(self) -> None:
        table = self._table
        time = self._ledger.database.time_passed()
        # First, since pairs that ripen go by them. A database that takes no writes must still be read.
        with suppress(DatabaseUnavailable):
            self._showings.save()
        retention.expire(self._ledger, time)
        days = {task: paths.spec.task.retention_days for task, paths in table.paths.items()}
        retention.expire_desk_labels(self._ledger, time, days)
        table.refresh()
        # A round can also go missing, when the database is restored from an older backup.
        if next(self._turns) % _TURNS_BETWEEN_CLAIMS == 0 or not all(
            route.round.is_stored for route in table
        ):
            self.take_up_rounds(served=True)
        if sum(
            admin.watch_if_due(self._ledger, table.paths[one.round.task].spec, one, time) for one in table
        ):
            table.refresh()
        self.keep_models()
        self._showings.expire(time)
        self._ledger.database.scrub()

    def _run(self) -> None:
        answering = True
        while not self._stopping.wait(REFRESH_SECONDS):
            try:
                self.turn()
            except DatabaseUnavailable as error:
                if answering:
                    log.warning("Serving the last known routes. %s", error)
                answering = False
            except Exception:
                log.exception("Upkeep failed")
            else:
                if not answering:
                    log.info("The database answers again")
                answering = True
