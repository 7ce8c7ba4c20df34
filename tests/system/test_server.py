"""`eroute serve` on the real encoders."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from eroute.api.access import Keys
from eroute.config.environment import Environment
from eroute.demo.tickets import read_tickets
from tests.support.processes import Server, eroute
from tests.support.programs import eventually, free_port
from tests.support.rig import ADMIN_KEY

ITEMS = [{"text": text, "language": one} for ticket in read_tickets() for one, text in ticket.texts.items()]


def test_a_route_survives_kill_9_and_concurrency_changes_no_answer(project):
    with Server(project) as server:
        server.http.post("/v1/admin/tasks/support/examples", content=(project / "discovery.tsv").read_bytes())
        eventually(lambda: server.http.post("/v1/classify", json=ITEMS[3]).json()["path"] == "translate")
        server.http.post("/v1/admin/tasks/support/freeze")
        server.kill()
        # Started again with nowhere to download from.
        server = Server(project, HF_ENDPOINT=f"http://127.0.0.1:{free_port()}")
    with server:

        def classify(item):
            return server.http.post("/v1/classify", json=item).json()

        serial = [classify(item) for item in ITEMS[:200]]
        assert (serial[3]["language"], serial[3]["path"]) == ("sw", "translate")
        with ThreadPoolExecutor(16) as pool:
            assert list(pool.map(classify, ITEMS[:200])) == serial
        assert server.http.post("/v1/classify/batch", json={"items": ITEMS[:200]}).json()["results"] == serial
        if psutil.LINUX:
            assert "libtorch" not in Path(f"/proc/{server.process.pid}/maps").read_text()


def test_sigterm_drains_and_the_log_is_json_with_no_text_or_key(project):
    with Server(project) as server, ThreadPoolExecutor() as pool:
        pending = pool.submit(server.http.post, "/v1/classify/batch", json={"items": ITEMS})
        eventually(lambda: 'eroute_queue_depth{queue="encode"} 0.0' not in server.http.get("/metrics").text)
        server.process.send_signal(signal.SIGTERM)
        assert len(pending.result().json()["results"]) == len(ITEMS)
        assert server.process.wait(60) == 0
    log = server.log.read_text()
    lines = [json.loads(line) for line in log.splitlines()]
    assert any(line.get("route") == "/v1/classify/batch" and line["request_id"] for line in lines)
    assert ADMIN_KEY not in log and ITEMS[0]["text"] not in log


def test_by_default_it_binds_to_loopback_with_a_generated_admin_key(project):
    with Server(project, EROUTE_ADMIN_KEY=None) as server:
        listening = [
            one.laddr.ip
            for one in psutil.Process(server.process.pid).net_connections()
            if one.status == "LISTEN"
        ]
        key = eroute("key", cwd=project).stdout.strip()
        url = f"{server.url}/v1/admin/tasks/support/routes"
        statuses = [
            httpx.get(url, headers=one).status_code for one in ({}, {"Authorization": f"Bearer {key}"})
        ]
        assert (listening, statuses) == (["127.0.0.1"], [401, 200])
        assert "Choose another" in eroute("serve", "--port", server.port, cwd=project, status=1).stderr
    assert "admin.key" in server.log.read_text() and key not in server.log.read_text()


@pytest.mark.parametrize(
    ("host", "needs_key"),
    [("127.0.0.1", False), ("::1", False), ("localhost", False), ("0.0.0.0", True), ("", True)],
)
def test_beyond_loopback_classify_needs_a_key(tmp_path, host, needs_key):
    assert bool(Keys.for_host(Environment(home=tmp_path, api_key=None), host).api) == needs_key
