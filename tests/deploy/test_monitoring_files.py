import re
import sys
from importlib.metadata import version
from pathlib import Path

from tests.deploy.shipped import DASHBOARDS, DOCKER, ROOT, output_of, panels, program, read_yaml

ALERT_CASES = Path(__file__).with_name("alert_cases.yml")


def test_the_committed_dashboards_are_current(tmp_path):
    output_of(sys.executable, DOCKER / "grafana/source", tmp_path)
    built, committed = (
        {path.name: path.read_text() for path in one.iterdir()} for one in (tmp_path, DASHBOARDS)
    )
    assert built == committed, "Run `python docker/grafana/source`"


def test_the_sdk_is_for_the_pinned_grafana():
    [minor] = re.findall(r"!(\d+\.\d+\.)", version("grafana-foundation-sdk"))
    assert f":{minor}" in read_yaml(ROOT / "docker-compose.yml")["services"]["grafana"]["image"]


def test_panels_use_the_provisioned_data_source():
    [source] = read_yaml(DOCKER / "grafana/provisioning/datasources/prometheus.yml")["datasources"]
    assert {panel["datasource"]["uid"] for panel in panels().values()} == {source["uid"]}
    scraping = read_yaml(DOCKER / "prometheus/prometheus.yml")["global"]
    assert source["jsonData"]["timeInterval"] == scraping["scrape_interval"]


def test_promtool_accepts_the_config():
    assert "rules found" in output_of(
        program("promtool"), "check", "config", DOCKER / "prometheus/prometheus.yml"
    )


def test_every_alert_fires_when_it_should():
    assert "SUCCESS" in output_of(program("promtool"), "test", "rules", ALERT_CASES)
    [group] = read_yaml(DOCKER / "prometheus/alerts.yml")["groups"]
    checks = [check for case in read_yaml(ALERT_CASES)["tests"] for check in case["alert_rule_test"]]
    fired = {check["alertname"] for check in checks if "exp_alerts" in check}
    assert fired == {rule["alert"] for rule in group["rules"]}
