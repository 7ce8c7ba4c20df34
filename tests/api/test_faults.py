import json
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from eroute.api import public
from eroute.evidence.sampling import toss
from eroute.inference.batching import Priority
from eroute.inference.translators.base import Translation, TranslatorOutage
from eroute.logs import JsonFormatter
from eroute.store.tables import pairs
from tests.support.fakes import FakeTranslator, fix
from tests.support.postgres import Cluster
from tests.support.programs import eventually
from tests.support.rig import TASK, Rig, serving


@pytest.fixture
def database_url():
    return None


@pytest.fixture
def gate():
    """Whatever waits on it hangs until it is set."""
    event = threading.Event()
    yield event
    event.set()


def classify(http, language="de", text=None):
    return http.post("/v1/classify", json={"text": text or fix(), "language": language})


def served(http, **item):
    answer = classify(http, **item).json()
    return answer["label"], answer["path"], answer["fallback"]


SECRET = "a user's text"


def fail(*_):
    raise RuntimeError(SECRET)


def test_a_hung_translator_falls_back_holds_up_nothing_and_recovers(make_rig, gate):
    rig = make_rig(translate_timeout=0.2).earn_translate()
    with serving(rig) as http:
        rig.translator.before_batch = lambda texts: gate.wait()
        assert served(http) == ("login", "direct", "deadline")
        assert served(http) == ("login", "direct", "translator_unavailable")
        assert served(http, language="en") == ("login", "direct", None)
        assert http.get("/readyz").status_code == 200
        assert 'eroute_translator_up{language="de",task="support"} 0.0' in http.get("/metrics").text
        gate.set()
        eventually(lambda: served(http) == ("billing", "translate", None))


def test_a_dead_translator_falls_back_and_recovers(rig):
    with serving(rig.earn_translate()) as http:
        rig.translator.before_batch = fail
        assert served(http) == ("login", "direct", "translator_unavailable")
        assert rig.route().translator_error == "It fails with RuntimeError."
        rig.translator.before_batch = lambda texts: None
        eventually(lambda: served(http)[1] == "translate")


def test_a_translator_that_cannot_load_shows_why_and_is_retried(rig):
    def refuse():
        raise TranslatorOutage("Cannot download it.")

    rig.translator.before_load = refuse
    with serving(rig) as http:
        eventually(lambda: "Cannot download it." in rig.route().waiting_for)
        assert classify(http).json()["feedback_id"]
        rig.translator.before_load = lambda: None
        eventually(lambda: rig.route().awaiting_labels == 1)


def test_a_shared_translator_that_lacks_one_language_stays_up_for_the_others(make_rig):
    translator = FakeTranslator(shared=True)
    rig = make_rig(translator=translator).earn_translate()
    translator.down = {"sw"}
    with pytest.raises(TranslatorOutage):
        rig.send(fix(), language="sw")
    assert (rig.classify(fix()).path, rig.route("de").translator_error) == ("translate", None)
    assert rig.route("sw").translator_error


def test_texts_that_cannot_be_translated_are_answered_directly(rig):
    with serving(rig.earn_translate()) as http:
        assert served(http, text="#48213")[1:] == ("direct", "no_words")
        rig.translator.rewrite = lambda text: Translation("billing", truncated=True)
        assert classify(http).json()["truncated"]
        rig.translator.rewrite = lambda text: Translation(problem="untranslatable")
        assert served(http) == ("login", "direct", "untranslatable")
        assert "#48213" not in rig.translator.seen


def test_a_failing_encoder_fails_every_caller_and_readiness(http, rig, caplog):
    rig.engine.before_batch = fail
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: classify(http, "en"), range(16)))
    assert {(one.status_code, one.json()["error"]["code"]) for one in responses} == {
        (503, "model_unavailable")
    }
    assert (http.get("/readyz").status_code, http.get("/healthz").status_code) == (503, 200)
    assert SECRET not in "".join(map(JsonFormatter().format, caplog.records))
    rig.engine.before_batch = lambda texts: None
    assert http.get("/readyz").status_code == 200


def hold_encoder(rig, gate):
    """Returns the list of what it goes on to encode."""
    seen = []
    rig.engine.before_batch = lambda texts: (seen.extend(texts), gate.wait())
    direct = rig.table.last_resort(TASK).models[0].value.classifier
    held = ["one", "two " * 20]
    direct.submit(held, Priority.LIVE)
    # Not by their number: the translate path shares this engine, and may load meanwhile.
    eventually(lambda: set(held) <= set(seen))
    return seen, direct


def test_overload_is_a_quick_503_that_stores_nothing(http, rig, gate):
    _, direct = hold_encoder(rig, gate)
    direct.submit(["waiting"] * direct.encoder.queue.capacity, Priority.LIVE)
    response = classify(http)
    assert (response.status_code, response.headers["Retry-After"], rig.stored_texts()) == (503, "2", [])
    gate.set()
    eventually(lambda: classify(http).is_success)


def test_work_for_a_caller_who_has_gone_is_dropped(http, rig, gate):
    seen, direct = hold_encoder(rig, gate)
    queue = direct.encoder.queue
    body = json.dumps({"text": "abandoned", "language": "en"})
    with socket.create_connection(("127.0.0.1", http.base_url.port)) as caller:
        caller.sendall(
            f"POST /v1/classify HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        eventually(lambda: queue.depth[Priority.LIVE] == 1)
    eventually(lambda: 'status="499"' in http.get("/metrics").text)
    gate.set()
    eventually(lambda: queue.depth[Priority.LIVE] == 0)
    assert classify(http, "en").is_success
    assert "abandoned" not in seen


def test_with_explore_a_caller_is_watched_from_the_start(make_rig, gate, monkeypatch):
    monkeypatch.setattr(public, "_WATCHED_AFTER_SECONDS", 3600)
    rig, reached = make_rig(explore=True, trust_feedback=False), threading.Event()
    while toss(rig.table.routes[TASK]["de"].round, text := fix()) == 0:
        pass
    rig.translator.before_batch = lambda texts: (reached.set(), gate.wait())
    body = json.dumps({"text": text, "language": "de"})
    with serving(rig) as http:
        with socket.create_connection(("127.0.0.1", http.base_url.port)) as caller:
            caller.sendall(
                f"POST /v1/classify HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            assert reached.wait(30)
        eventually(lambda: 'status="499"' in http.get("/metrics").text)
        gate.set()
        assert [(row.shown, row.unanswered) for row in rig.execute(pairs.select())] == [(None, 1)]


def test_classify_outlives_postgresql_and_all_recovers(tmp_path):
    with Cluster() as cluster, (rig := Rig(tmp_path, cluster.new_database())).router:
        with serving(rig.earn_translate()) as http:
            feedback = {"feedback_id": classify(http, "sw").json()["feedback_id"], "label": "billing"}
            cluster.stop()
            assert served(http) == ("billing", "translate", None)
            assert classify(http, "sw").json()["feedback_id"] is None
            refused = http.post("/v1/feedback", json=feedback)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
            assert http.get("/readyz").status_code == 200
            assert "eroute_database_up 0.0" in http.get("/metrics").text

            cluster.start()
            assert http.post("/v1/feedback", json=feedback).is_success
            eventually(lambda: rig.route("sw").fixes == 1 and classify(http, "sw").json()["feedback_id"])
        assert rig.route("de").path == "translate"


def test_a_frozen_route_touches_no_database(rig, monkeypatch):
    rig.earn_translate()
    monkeypatch.setattr(rig.runtime.database.engine, "connect", fail)
    assert rig.classify(fix()).path == "translate"


def test_a_fault_is_logged_under_its_request_id_without_the_text(http, rig, monkeypatch):
    lines = []
    handler = logging.Handler()
    handler.emit = lambda record: lines.append(json.loads(JsonFormatter().format(record)))
    monkeypatch.setattr(logging.getLogger("eroute"), "handlers", [handler])
    monkeypatch.setattr(rig.table, "refresh", fail)
    response = http.get(f"/v1/admin/tasks/{TASK}/routes", headers={"X-Request-ID": "abc-1"})
    assert (response.status_code, response.headers["X-Request-ID"]) == (500, "abc-1")
    assert (lines[0]["request_id"], lines[0]["trace"].endswith("RuntimeError")) == ("abc-1", True)
    assert SECRET not in response.text + json.dumps(lines)


def test_a_stuck_or_read_only_postgresql_gives_503_and_classify_goes_on(tmp_path, postgres):
    url = postgres.new_database()
    with (rig := Rig(tmp_path, url)).router, serving(rig) as http, psycopg.connect(url) as other:
        feedback = {"feedback_id": classify(http).json()["feedback_id"], "label": "billing"}
        other.execute("SELECT * FROM rounds FOR UPDATE")
        assert http.post("/v1/feedback", json=feedback).status_code == 503
        other.execute(f"ALTER DATABASE {other.info.dbname} SET default_transaction_read_only = on")
        other.commit()
        rig.runtime.database.engine.dispose()
        assert http.post("/v1/feedback", json=feedback).status_code == 503
        assert classify(http).json()["feedback_id"] is None
        assert "eroute_database_up 0.0" in http.get("/metrics").text
        other.execute(f"ALTER DATABASE {other.info.dbname} RESET default_transaction_read_only")
        other.commit()
        rig.runtime.database.engine.dispose()
        eventually(lambda: "eroute_database_up 1.0" in http.get("/metrics").text)
