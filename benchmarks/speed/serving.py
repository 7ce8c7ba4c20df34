"""The direct path over HTTP, one text a request, against the other servers."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import data
from benchmarks.speed import peers
from benchmarks.speed.load import distinct_items, frozen_server, header, load, resident_mb, row


@contextmanager
def _eroute(found: data.DataSet) -> Iterator[peers.Running]:
    with frozen_server(found) as server:
        yield peers.Running(f"{server.url}/v1/classify", server.process.pid, lambda item: item)


def _measure(server: peers.Running, workloads: list[list[dict[str, str]]], seconds: int) -> list[float]:
    figures = []
    for items in workloads:
        bodies = [server.body(item) for item in items]
        load(server.url, bodies[:1000], 1, 1)
        median = load(server.url, bodies[1000:5000], 1, seconds).median_ms
        figures += [load(server.url, bodies[5000:], 32, seconds).per_second, median]
        # Until this one is answered, the server may be busy with requests that wrk left behind.
        server.answer(items[0])
    return [*figures, resident_mb(server.pid)]


def _ratios(ours: list[float], others: list[list[float]]) -> list[str]:
    """Against the best of the others in each column. Above 1 is better."""
    higher_wins = [True, False, True, False, False]
    columns = zip(ours, zip(*others, strict=True), higher_wins, strict=True)
    return [
        f"**{own / max(theirs) if higher else min(theirs) / own:.1f}×**" for own, theirs, higher in columns
    ]


def run(options: argparse.Namespace) -> None:
    sib, massive = (data.DataSet(name, options.data) for name in ("sib200", "massive"))
    workloads = [distinct_items(sib), distinct_items(massive)]
    labels = data.paper_config("sib200")["tasks"]["sib200"]["labels"]
    servers = {"eroute": _eroute(sib), "FastAPI + sentence-transformers": peers.plain(labels)}
    servers |= {f"infinity, {engine}": peers.infinity(engine) for engine in peers.INFINITY_ENGINES}
    header("server", "sentences/s", "median ms", "short texts/s", "median ms", "memory MB")
    measured = []
    for name, starting in servers.items():
        with starting as server:
            measured.append(_measure(server, workloads, options.seconds))
        row(name, *measured[-1])
    ours, plain, *infinity = measured
    row("eroute against FastAPI + sentence-transformers", *_ratios(ours, [plain]))
    row("eroute against infinity's best engine", *_ratios(ours, infinity[:-1]))
    row("eroute against infinity's best, int8 export included", *_ratios(ours, infinity))
