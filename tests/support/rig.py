"""The real service and database, with fake models."""

import asyncio
import threading
from contextlib import contextmanager

import httpx
import sqlalchemy as sa

from eroute import server
from eroute.api.access import Keys
from eroute.api.requests import Item
from eroute.config.environment import Environment
from eroute.config.tasks import parse_config
from eroute.files.labelled import Example
from eroute.inference.batching import Priority
from eroute.routing import verification
from eroute.routing.feedback import Verdict
from eroute.routing.service import Service
from eroute.store.tables import pairs
from tests.support.fakes import LABELS, TRUTH, FakeEngine, FakeTranslator

TASK = "support"
ADMIN_KEY = "admin-key-for-tests"
SIGNED = {"who": "tests", "why": "to see what happens"}


class Rig:
    """No background work runs unless `service.start()` is called; `shadow()` does it by hand."""

    def __init__(
        self, home, database_url=None, *, translator=None, revision="first", open_rounds=True, **task
    ):
        self.translator = translator or FakeTranslator()
        self.engine = FakeEngine(revision)
        task = {"labels": LABELS, "languages": ["en", "de", "sw", "zu"], **task}
        self.environment = Environment(home=home, database_url=database_url, model_cache=home / "models")
        self.service = Service(
            parse_config({"tasks": {TASK: task}}, home),
            self.environment,
            open_rounds=open_rounds,
            catalogue=self.translator,
            engines=self._load_engine,
        )
        self.book = self.service.book

    def _load_engine(self, spec, revision):
        self.engine.revision = revision or self.engine.revision
        return self.engine

    def classify_all(self, texts, language="de", reference=None):
        items = [Item(text=text, language=language, reference=reference) for text in texts]
        answers = asyncio.run(self.service.serving.classify(TASK, items))
        return [answer.reply(self.service.plans[TASK].labels, None, None) for answer in answers]

    def classify(self, text, language="de", reference=None):
        return self.classify_all([text], language, reference)[0]

    def send(self, *texts, language="de"):
        """One after another, then shadowed. Returns their feedback ids."""
        ids = [self.classify(text, language).feedback_id for text in texts]
        self.shadow(language)
        return ids

    def label(self, feedback_id, label=TRUTH, kind="label"):
        verdict = Verdict(kind, label if kind == "label" else None)
        return self.service.give_feedback(verdict, feedback_id=feedback_id)

    def upload(self, texts, language="de", label=TRUTH, force=True):
        examples = [Example(text, language, label) for text in texts]
        report = self.service.add_examples(TASK, examples, force=force)
        self.shadow(language)
        return report.languages[0]

    def shadow(self, language="de"):
        route = self.book.routes[TASK].get(language)
        while (
            route and route.collecting and self.service.shadow.work_on(route.collecting, 500, Priority.BULK)
        ):
            pass

    def route(self, language="de"):
        return next(view for view in self.service.routes(TASK).routes if view.language == language)

    def execute(self, statement):
        with self.service.database.write() as connection:
            result = connection.execute(statement)
            return result.all() if result.returns_rows else None

    def age(self, days):
        """As if everything so far had arrived that many days ago."""
        self.execute(pairs.update().values(arrived_at=pairs.c.arrived_at - days * 86400))

    def stored_texts(self):
        return [text for (text,) in self.execute(sa.select(pairs.c.text).where(pairs.c.text.is_not(None)))]

    def record(self):
        return verification.export(self.service.database, TASK)


@contextmanager
def serving(service, api_key=None):
    """The service on a loopback port, with its background work. Yields a client that has the admin key."""
    service.start()
    http = server.http_server(service, Keys(ADMIN_KEY, api_key))
    with server.reserve("127.0.0.1", 0) as reserved:
        reserved.listen()
        url = server.url_of(reserved)
        thread = threading.Thread(target=http.run, args=[[reserved]], daemon=True)
        thread.start()
        try:
            with httpx.Client(
                base_url=url, headers={"Authorization": f"Bearer {ADMIN_KEY}"}, timeout=60
            ) as client:
                yield client
        finally:
            http.should_exit = True
            thread.join()
