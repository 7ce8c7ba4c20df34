"""What eroute adds to the model: in each request, and at the start."""

import argparse
import statistics
import sys

from benchmarks import data
from benchmarks.speed.load import distinct_items, frozen_server, header, load, project, row, seconds_for
from tests.support.processes import Server, eroute

NO_MODEL = [sys.executable, "-m", "benchmarks.speed.no_model"]


def run(options: argparse.Namespace) -> None:
    sib, massive = (data.DataSet(name, options.data) for name in ("sib200", "massive"))
    header("a request without the forward pass", "median ms")
    for found, kind in ((sib, "sentences, 7 labels"), (massive, "short texts, 60 labels")):
        items = distinct_items(found)
        with frozen_server(found, command=NO_MODEL, PYTHONPATH=data.ROOT) as server:
            for language, bodies in (
                ("given", items),
                ("detected", [{"text": one["text"]} for one in items]),
            ):
                row(f"{kind}, language {language}", load(f"{server.url}/v1/classify", bodies, 1, 4).median_ms)

    header("command", "median seconds")
    with project(massive, translators=[data.UNUSED]) as folder:
        starts = []
        for _ in range(5):
            server = Server(folder)
            starts.append(seconds_for(server.start))
            server.kill()
        row("`eroute serve`, to ready", statistics.median(starts))
        row(
            "`eroute --help`",
            statistics.median(seconds_for(lambda: eroute("--help", cwd=folder)) for _ in range(9)),
        )
