import os
import re
import shutil
import subprocess
import tomllib
from urllib.parse import urlsplit

import pytest
import yaml

from eroute.config.tasks import load_config
from eroute.demo.tickets import LANGUAGES, TASK, read_tickets
from eroute.server import DRAIN_SECONDS
from tests.deploy.shipped import DOCKER, ROOT, output_of, program, read_yaml


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    """As compose reads them with nothing set up."""
    plugin = ["docker", "compose"]
    works = (
        shutil.which("docker") and not subprocess.run([*plugin, "version"], capture_output=True).returncode
    )
    compose = plugin if works else [program("docker-compose")]
    bare = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    empty = tmp_path_factory.mktemp("compose") / "env"
    empty.touch()
    return yaml.safe_load(output_of(*compose, "--env-file", empty, "config", env=bare))["services"]


def test_ports_are_published_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    # Compose 1 prints the short form, and later versions the long one.
    hosts = [port.get("host_ip") if isinstance(port, dict) else port.split(":")[0] for port in ports]
    assert hosts == ["127.0.0.1"] * 3


def test_images_are_pinned(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    images += re.findall(r"ARG PYTHON_IMAGE=(.+)", (DOCKER / "Dockerfile").read_text())
    assert len(images) == 4
    assert [image for image in images if not re.search(r":v?\d+\.\d+", image)] == []


def test_there_is_no_password_to_know(services):
    settings = [pair for service in services.values() for pair in service.get("environment", {}).items()]
    assert [name for name, value in settings if value and re.search("PASSWORD|KEY|SECRET", name)] == []
    assert services["postgres"]["network_mode"] == "none"
    assert services["grafana"]["environment"]["GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION"] == "true"


def test_the_server_has_time_to_drain(services):
    assert int(services["eroute"]["stop_grace_period"].removesuffix("s")) > DRAIN_SECONDS


def test_mounted_files_exist():
    services = read_yaml(ROOT / "docker-compose.yml")["services"].values()
    sources = [volume.split(":")[0] for service in services for volume in service["volumes"]]
    files = [source for source in sources if source.startswith(".")]
    assert files
    assert [file for file in files if not (ROOT / file).exists()] == []


def test_prometheus_and_grafana_name_services_that_exist(services):
    [job] = read_yaml(DOCKER / "prometheus/prometheus.yml")["scrape_configs"]
    [source] = read_yaml(DOCKER / "grafana/provisioning/datasources/prometheus.yml")["datasources"]
    assert {*job["dns_sd_configs"][0]["names"], urlsplit(source["url"]).hostname} <= set(services)


def test_the_demo_config_fits_the_sample():
    task = load_config(DOCKER / "eroute.yaml").tasks[TASK]
    assert set(task.labels) == {ticket.label for ticket in read_tickets()}
    assert tuple(task.languages) == LANGUAGES


def test_the_image_is_given_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]
    copied = set(re.findall(r"^COPY (?!--from)(\S+)", (DOCKER / "Dockerfile").read_text(), re.MULTILINE))
    assert {path.split("/")[0] for path in needed} <= copied
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
