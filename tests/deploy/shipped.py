"""The deployment files, and the programs that read them."""

import json
import shutil
import subprocess
from pathlib import Path

import yaml

from tests.support.programs import require

ROOT = Path(__file__).parents[2]
DOCKER = ROOT / "docker"
DASHBOARDS = DOCKER / "grafana" / "dashboards"


def read_yaml(path):
    return yaml.safe_load(path.read_text())


def program(name):
    return require(shutil.which(name), name)


def output_of(*command, **options):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def panels():
    """By title, from both dashboards."""
    boards = [json.loads(path.read_text()) for path in DASHBOARDS.glob("*.json")]
    found = [panel for board in boards for panel in board["panels"] if panel["type"] != "row"]
    by_title = {panel["title"]: panel for panel in found}
    assert len(by_title) == len(found) > 0
    return by_title
