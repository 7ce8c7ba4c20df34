"""`eroute simulate`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eroute.cli.output import out, percent, say, table
from eroute.config.tasks import PAPER_LANGUAGES, load_config
from eroute.stats.decision import Rule
from eroute.stats.simulation import NEVER, Rate, cost_of_deciding, crossing_boundary, first_crossings

_FIX_SHARES = (0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.8)
_BUDGETS = (50, 100, 250)
_GAINS = (-0.2, -0.06, 0.0, 0.03, 0.05, 0.1, 0.2, 0.4)
_RUNS = 200


@dataclass(frozen=True)
class Scenario:
    streams: int
    horizon: int
    discordant: float
    differing: float
    seed: int


def simulate(rule: Rule, languages: int, scenario: Scenario) -> dict[str, Any]:
    generator = np.random.default_rng(scenario.seed)
    budgets = [*(budget for budget in _BUDGETS if budget < scenario.horizon), scenario.horizon]
    null, power = [], []
    for threshold in dict.fromkeys([rule.threshold, 20.0]):
        boundary = crossing_boundary(threshold, scenario.horizon)
        crossed = first_crossings(boundary, 0.5, scenario.streams * languages, generator) != NEVER
        routers = Rate.of(crossed.reshape(-1, languages).any(axis=1))
        null.append(
            {"threshold": threshold, "language": asdict(Rate.of(crossed)), "any_language": asdict(routers)}
        )
        for share in _FIX_SHARES:
            at = first_crossings(boundary, share, scenario.streams, generator)
            rates = {budget: asdict(Rate.of(at <= budget)) for budget in budgets}
            power.append({"threshold": threshold, "q": share, "crossed_by": rates})
    costs = [
        asdict(cost_of_deciding(rule, gain, scenario.discordant, scenario.differing, _RUNS, generator))
        for gain in sorted({*_GAINS, rule.min_gain})
    ]
    settings = asdict(rule) | asdict(scenario) | {"languages": languages}
    return {"settings": settings, "null": null, "power": power, "cost": costs}


def run(config: Path | None, task: str | None, scenario: Scenario, *, as_json: bool) -> None:
    rule, languages = Rule(), PAPER_LANGUAGES
    if config:
        loaded = load_config(config)
        declared = loaded.tasks[loaded.task_name(task)]
        rule, languages = declared.rule, max(1, declared.foreign_languages)
    result = simulate(rule, languages, scenario)
    if as_json:
        print(json.dumps(result, indent=2))
        return

    def shown(rate: dict[str, float]) -> str:
        return f"{percent(rate['value'], 2)} ± {percent(rate['standard_error'], 2)}"

    rows = [
        [f"{one['threshold']:g}", shown(one["language"]), shown(one["any_language"])]
        for one in result["null"]
    ]
    title = f"False translate routes within {scenario.horizon} discordant pairs, % ± standard error"
    out.print(table(["threshold", "one language", f"any of {languages}"], rows, title))
    rows = [
        [f"{one['threshold']:g}", one["q"], *map(shown, one["crossed_by"].values())]
        for one in result["power"]
    ]
    header = ["threshold", "q", *(f"by {budget}" for budget in result["power"][0]["crossed_by"])]
    out.print(table(header, rows, "Power, %: q is the share of fixes among discordant pairs"))
    say("Those two tables test for any gain, and never stop early. The next is your whole rule.\n")
    rows = [[f"{100 * c['gain']:+g}", shown(c["translate"]), c["pairs"], c["labels"]] for c in result["cost"]]
    title = f"One language, where {scenario.differing:.0%} of answers differ ({_RUNS} runs a row)"
    out.print(
        table(["true gain, points", "ends in translate, %", "median pairs", "median labels"], rows, title)
    )
