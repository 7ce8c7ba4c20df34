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
from eroute.routing.rounds import Round, find_rounds, history, open_round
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
        return newest if newest.is_open and newest.is_stored else None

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


def predecessor(connection: sa.Connection, plan: TaskPlan, language: str) -> Round | None:
    """The round that a new one inherits from: the last in use, under any spelling of the language.

    That need not be the newest, which may belong to a config that was tried once or rolled back.
    """
    past = find_rounds(connection, rounds.c.task == plan.name, rounds.c.watches.is_(None))
    same = [one for one in past if plan.languages.find(one.language) == language]
    return max(same, key=lambda one: (one.in_use_at, one.id), default=None)


def overrides(connection: sa.Connection, plan: TaskPlan) -> dict[str | None, Override]:
    """They belong to no round, so the audit record is where they are kept."""
    entries = audit.entries(connection, plan.name, "override")
    latest = {plan.languages.find(entry["language"]): entry for entry in entries}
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

    def take_up_rounds(self) -> None:
        """Open the rounds that this config lacks, and note that the others are in use."""
        with self.database.write() as connection:
            lock_globally(connection)
            for (task, language), fingerprint in self.fingerprints.items():
                if route_of(history(connection, task, language), fingerprint) is None:
                    plan = self.plans[task]
                    settings, before = plan.settings(language), predecessor(connection, plan, language)
                    days = plan.task.retention_days
                    open_round(connection, task, language, settings, retention_days=days, after=before)
        self.refresh()
        for route in self:
            days = self.plans[route.round.task].task.retention_days
            with self.database.write() as connection:
                for one in (route.round, *route.watches[-1:]):
                    log = EvidenceLog(connection, one.id)
                    log.set(in_use_at=log.now, retention_days=days)

    def refresh(self) -> None:
        # One at a time, or an older reading could replace a newer one.
        with self._refreshing, self.database.read(consistent=True) as connection:
            past: dict[tuple[str, str], list[Round]] = defaultdict(list)
            for found in find_rounds(connection, rounds.c.fingerprint.in_(set(self.fingerprints.values()))):
                past[found.task, found.language].append(found)
            overridden = {task: overrides(connection, plan) for task, plan in self.plans.items()}
            routes: dict[str, dict[str, Route]] = {task: {} for task in self.plans}
            for (task, language), fingerprint in self.fingerprints.items():
                override = overridden[task].get(language)
                route = route_of(past[task, language], fingerprint, override)
                routes[task][language] = route or Route(
                    self._unopened(connection, task, language), (), override
                )
            self.routes, self.refreshed_at = routes, time.monotonic()

    def _unopened(self, connection: sa.Connection, task: str, language: str) -> Round:
        plan, number = self.plans[task], len(history(connection, task, language)) + 1
        return Round.unopened(
            task, language, plan.settings(language), number, predecessor(connection, plan, language)
        )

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
                if not route.round.is_stored and (
                    before := predecessor(connection, self.plans[task], language)
                ):
                    new = {**route.round.settings, "language": language}
                    old = {**before.settings, "language": before.language}
                    changed[language] = [name for name in new if new[name] != old.get(name)]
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
