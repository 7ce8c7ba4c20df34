"""The routes that this process serves: an immutable snapshot of the database, refreshed often."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from eroute.errors import NotFound
from eroute.routing.evidence_log import EvidenceLog
from eroute.routing.plan import TaskPlan
from eroute.routing.rounds import Round, find_rounds, history, open_round, predecessor
from eroute.schemas import Override, PathName, State
from eroute.store import audit
from eroute.store.database import Database, lock_globally
from eroute.store.tables import rounds


@dataclass(frozen=True)
class Route:
    """A language that has a translator, and so a round."""

    round: Round
    watches: Sequence[Round] = ()
    override: Override | None = None

    @property
    def state(self) -> State:
        return "discovering" if self.round.is_open else "frozen"

    @property
    def path(self) -> PathName:
        return self.override.path if self.override else self.round.path_to_inherit or "direct"

    @property
    def collecting(self) -> Round | None:
        """The round that takes this language's evidence now."""
        newest = self.watches[-1] if self.watches else self.round
        return newest if newest.is_open else None

    @property
    def alarm(self) -> bool:
        """Stands until a later watch crosses for the served path, or the served path changes."""
        crossed = [watch for watch in self.watches if watch.crossed]
        return bool(crossed) and crossed[-1].path != self.path


def route_of(past: Sequence[Round], fingerprint: str, override: Override | None = None) -> Route | None:
    """From one language's rounds, oldest first: the newest of this fingerprint, with its watches."""
    own = [one for one in past if one.fingerprint == fingerprint and one.watches is None]
    if not own:
        return None
    return Route(own[-1], [one for one in past if one.watches == own[-1].number], override)


def overrides(connection: sa.Connection, task: str) -> dict[str, Override]:
    """They belong to no round, so the audit record is where they are kept."""
    latest = {entry["language"]: entry for entry in audit.entries(connection, task, "override")}
    return {language: Override.model_validate(entry) for language, entry in latest.items() if entry["path"]}


class RouteBook:
    def __init__(self, database: Database, plans: Mapping[str, TaskPlan]) -> None:
        self.database = database
        self.plans = plans
        self.routes: Mapping[str, Mapping[str, Route]] = {task: {} for task in plans}
        """By task and language. Replaced whole, never changed."""
        self.refreshed_at = time.monotonic()
        self.fingerprints = {
            (task, language): audit.digest_of(plan.settings(language))
            for task, plan in plans.items()
            for language in plan.translators
        }
        self._refreshing = threading.Lock()

    def __iter__(self) -> Iterator[Route]:
        return (route for routes in self.routes.values() for route in routes.values())

    def open_missing_rounds(self) -> None:
        with self.database.write() as connection:
            lock_globally(connection)
            for (task, language), fingerprint in self.fingerprints.items():
                past, plan = history(connection, task, language), self.plans[task]
                if route_of(past, fingerprint) is None:
                    settings, days = plan.settings(language), plan.task.retention_days
                    open_round(
                        connection, task, language, settings, retention_days=days, after=predecessor(past)
                    )
        self.refresh()
        for route in self:
            days = self.plans[route.round.task].task.retention_days
            if route.collecting and route.collecting.retention_days != days:
                with self.database.write() as connection:
                    EvidenceLog(connection, route.collecting.id).set(retention_days=days)

    def refresh(self) -> None:
        # One at a time, or an older reading could replace a newer one.
        with self._refreshing, self.database.read(consistent=True) as connection:
            past: dict[tuple[str, str], list[Round]] = defaultdict(list)
            for found in find_rounds(connection, rounds.c.fingerprint.in_(set(self.fingerprints.values()))):
                past[found.task, found.language].append(found)
            overridden = {task: overrides(connection, task) for task in self.plans}
            routes: dict[str, dict[str, Route]] = {task: {} for task in self.plans}
            for (task, language), fingerprint in self.fingerprints.items():
                override = overridden[task].get(language)
                route = route_of(past[task, language], fingerprint, override)
                if route is None:
                    settings, before = (
                        self.plans[task].settings(language),
                        history(connection, task, language),
                    )
                    route = Route(Round.unopened(task, language, settings, before), override=override)
                routes[task][language] = route
            self.routes, self.refreshed_at = routes, time.monotonic()

    def current(self, task: str, language: str) -> Route:
        """For admin actions: fresh from the database, by any spelling of the language."""
        self.refresh()
        routes = self.routes[task]
        if route := routes.get(self.plans[task].languages.find(language) or ""):
            return route
        raise NotFound(
            f"Task {task!r} has no route for {language!r}.",
            field="language",
            hint=f"English, and languages that no translator covers, have none. These do: {', '.join(routes)}.",
        )

    def changed_settings(self, task: str) -> dict[str, list[str]]:
        """For each route that would start again under this config, the settings that cause it."""
        changed = {}
        with self.database.read() as connection:
            for language, route in self.routes[task].items():
                before = None if route.round.is_stored else predecessor(history(connection, task, language))
                if before:
                    new = route.round.settings
                    changed[language] = [name for name in new if new[name] != before.settings.get(name)]
        return changed

    def hold_revision(self, held: Sequence[Round], role: str, revision: str) -> str:
        """Record a model's revision in rounds that have none. Returns the one that they hold it to."""
        for one in held:
            if one.is_stored and role not in one.revisions:
                with self.database.write() as connection:
                    log = EvidenceLog(connection, one.id)
                    revisions = {role: revision} | dict(log.round.revisions)
                    change = rounds.update().where(rounds.c.id == one.id)
                    connection.execute(change.values(revisions=audit.canonical(revisions)))
                revision = revisions[role]
        return revision
