"""Writes the dashboards as JSON: `python docker/grafana/source [FOLDER]`."""

import sys
from pathlib import Path

import evidence
import serving
from grafana_foundation_sdk.cog.encoder import JSONEncoder

folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "dashboards"
for module in (evidence, serving):
    document = JSONEncoder(sort_keys=True, indent=2).encode(module.build())
    (folder / f"{module.__name__}.json").write_text(document + "\n")
