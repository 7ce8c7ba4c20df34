"""The translate path over HTTP, against the paper's method in process."""

import argparse
import statistics
import sys
from functools import partial

from benchmarks import data
from benchmarks.speed.load import distinct_items, header, load, resident_mb, row, seconds_for
from benchmarks.speed.paper_method import PaperMethod
from benchmarks.speed.translators import LANGUAGES, Timed, flan_t5, project_with, random_weights
from tests.support.processes import COMMAND, Server
from tests.support.rig import SIGNED

CONNECTIONS = 64
_ALONE, _BATCHED = 7, 32


def _theirs(timed: Timed, items: list[dict[str, str]]) -> tuple[float, float, float]:
    method, texts = PaperMethod(timed), [item["text"] for item in items]
    method.translate_path(texts[-1:], LANGUAGES[0])
    alone = statistics.median(
        seconds_for(partial(method.translate, [t], LANGUAGES[0])) for t in texts[:_ALONE]
    )
    rate = _BATCHED / seconds_for(partial(method.translate_path, texts[_ALONE:][:_BATCHED], LANGUAGES[0]))
    return rate, 1000 * alone, statistics.mean(method.output_tokens)


def _ours(
    found: data.DataSet, timed: Timed, items: list[dict[str, str]], seconds: int
) -> tuple[float, float, float]:
    command = [sys.executable, "-m", "benchmarks.speed.forced_length"] if timed.is_random else COMMAND
    with (
        project_with(found, timed, translate_timeout=120, shadow_rate=0) as folder,
        Server(folder, command=command, PYTHONPATH=data.ROOT) as server,
    ):
        for language in LANGUAGES:
            path = f"/v1/admin/tasks/{found.name}/routes/{language}/override"
            server.http.post(path, json={"path": "translate", **SIGNED}).raise_for_status()
        server.kill()
        server.start()

        def ask(item: dict[str, str]) -> None:
            assert server.http.post("/v1/classify", json=item).json()["path"] == "translate"

        ask(items[-1])
        alone = statistics.median(seconds_for(partial(ask, item)) for item in items[:_ALONE])
        mixed = distinct_items(found, LANGUAGES)
        rate = load(f"{server.url}/v1/classify", mixed, CONNECTIONS, 3 * seconds).per_second
        # A fallback is quick, and must not pass for a translation.
        lines = server.http.get("/metrics").text.splitlines()
        counts = [
            (line, float(line.split()[-1])) for line in lines if line.startswith("eroute_classified_total")
        ]
        translated = sum(n for line, n in counts if 'path="translate"' in line) / sum(n for _, n in counts)
        return rate * translated, 1000 * alone, resident_mb(server.process.pid)


def run(options: argparse.Namespace) -> None:
    found = data.DataSet("sib200", options.data)
    items = distinct_items(found, LANGUAGES[:1])
    names = ["texts/s: eroute", "paper", "ratio", "one text, ms: eroute", "`generate`", "ratio"]
    header("translator", "tokens out", *names, "eroute's MB")
    for timed in [*random_weights(found), flan_t5()]:
        rate, alone, memory = _ours(found, timed, items, options.seconds)
        their_rate, their_alone, tokens = _theirs(timed, items)
        ratios = f"**{rate / their_rate:.1f}×**", f"**{their_alone / alone:.1f}×**"
        row(timed.title, round(tokens), rate, their_rate, ratios[0], alone, their_alone, ratios[1], memory)
