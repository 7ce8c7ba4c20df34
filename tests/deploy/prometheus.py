"""A real Prometheus on the shipped config, changed only in addresses and intervals."""

import math
import shutil
import subprocess
from contextlib import contextmanager

import httpx
import yaml

from tests.deploy.shipped import DOCKER, program, read_yaml
from tests.support.programs import eventually, free_port

# What Grafana would fill in.
_VARIABLES = {"$task": "support", "$language": ".*", "$__rate_interval": "10m"}


class Prometheus:
    def __init__(self, http):
        self.http = http

    def is_ready(self):
        try:
            return self.http.get("/-/ready").is_success
        except httpx.TransportError:
            return False

    def query(self, expr):
        """The labels and value of each series that has a number."""
        for name, value in _VARIABLES.items():
            expr = expr.replace(name, value)
        reply = self.http.post("/api/v1/query", data={"query": expr})
        assert reply.is_success, reply.text
        found = [(one["metric"], float(one["value"][1])) for one in reply.json()["data"]["result"]]
        return [(labels, value) for labels, value in found if math.isfinite(value)]

    def wait_for_fresh_scrapes(self, replicas):
        """Until each replica has had a scrape that began after this call."""
        [(_, now)] = self.query("vector(time())")
        eventually(lambda: len(self.query(f"timestamp(eroute_database_up) > {now}")) == replicas, step=0.1)


@contextmanager
def scraping(folder, ports):
    binary = program("prometheus")
    shutil.copytree(DOCKER / "prometheus", folder)
    config = read_yaml(folder / "prometheus.yml")
    config["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with (
        subprocess.Popen([binary, *options, "--log.level=warn"], cwd=folder) as process,
        httpx.Client(base_url=f"http://{address}", timeout=60) as http,
    ):
        try:
            prometheus = Prometheus(http)
            eventually(prometheus.is_ready)
            yield prometheus
        finally:
            process.kill()
