"""`eroute discover` against the paper's method, and what shadow work costs live traffic."""

import argparse
import json
import random
import time
from functools import partial

from benchmarks import data
from benchmarks.speed.load import distinct_items, header, load, row, seconds_for
from benchmarks.speed.paper_method import PaperMethod
from benchmarks.speed.translators import LANGUAGES, Timed, flan_t5, project_with
from tests.support.processes import Server, eroute

_SAMPLE = 32


def _discover(found: data.DataSet, timed: Timed) -> None:
    rows = [one for one in data.read(found.discovery) if one["language"] in LANGUAGES]
    with project_with(found, timed) as folder:
        file = data.write(folder / "rows.tsv", rows)
        started = time.perf_counter()
        routes = json.loads(eroute("discover", file, "--json", cwd=folder).stdout)["routes"]
        ours = time.perf_counter() - started
    method, theirs = PaperMethod(timed), 0.0
    for language in LANGUAGES:
        texts = [one["text"] for one in rows if one["language"] == language]
        sample = random.Random(0).sample(texts, _SAMPLE)
        theirs += seconds_for(partial(method.both_paths, sample, language)) * len(texts) / _SAMPLE
    header(f"{len(rows):,} rows, {timed.title}", "rows translated", "seconds")
    row("`eroute discover`, the whole command", f"{sum(view['pairs'] for view in routes)} counted", ours)
    row(f"the paper's method, scaled from {_SAMPLE} rows a language", len(rows), theirs)
    row("ratio", "", f"**{theirs / ours:.1f}×**")


def _during_shadow_work(found: data.DataSet, timed: Timed, seconds: int) -> None:
    items = distinct_items(found, LANGUAGES[:1])
    with project_with(found, timed) as folder, Server(folder) as server:
        url, routes = f"{server.url}/v1/classify", f"/v1/admin/tasks/{found.name}/routes"
        # The same texts declared as English take the same direct path, with no round.
        unshadowed = [item | {"language": "en"} for item in items]
        load(url, unshadowed, 1, 3)
        idle = load(url, unshadowed, 1, seconds).median_ms
        for language in LANGUAGES:
            batch = {"items": distinct_items(found, [language])[:1000]}
            server.http.post("/v1/classify/batch", json=batch).raise_for_status()
        busy = [load(url, bodies, 1, seconds).median_ms for bodies in (unshadowed, items)]
        left = sum(view["awaiting_shadow"] for view in server.http.get(routes).json()["routes"])
    header("direct median at 1 connection", "ms", "of idle")
    row("idle", idle, "")
    for title, median in zip(
        ("a language with no open round", "a language being discovered"), busy, strict=True
    ):
        row(
            f"with 3,000 texts queued for shadow work ({left:,} left at the end): {title}",
            median,
            f"**{median / idle:.2f}×**",
        )


def run(options: argparse.Namespace) -> None:
    found, timed = data.DataSet("sib200", options.data), flan_t5()
    _during_shadow_work(found, timed, options.seconds)
    _discover(found, timed)
