"""Evidence per language against the threshold, each route's state, and what it waits for."""

from grafana_foundation_sdk.builders import common, timeseries
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models.dashboard import Dashboard
from panels import CHOSEN, Column, board, by_language, lines, properties, timeline

_ROUND = f"eroute_route_round{{{CHOSEN}}}"
# During a rolling deploy, replicas serve different rounds of one language.
_NEWEST = f"({_ROUND} == on (language) group_left max by (language) ({_ROUND}))"


def route(gauge: str, **labels: str) -> str:
    """One value a language. Every replica reports the same, so a sum would multiply it."""
    selector = ", ".join([CHOSEN, *(f'{name}="{value}"' for name, value in labels.items())])
    return f"max by (language) (eroute_route_{gauge}{{{selector}}} and on (instance, language) {_NEWEST})"


def first_that_holds(*cases: tuple[str, str, str]) -> Column:
    """Each case is a condition, its words and its colour. PromQL has no strings, so it yields a number."""
    expr = " or ".join(f"(({condition}) * 0 + {code})" for code, (condition, _, _) in enumerate(cases))
    return Column(expr, {code: (words, colour) for code, (_, words, colour) in enumerate(cases)})


_TRANSLATES, _FROZEN, _OVERRIDDEN = (f"{route(name)} == 1" for name in ("translates", "frozen", "overridden"))

STATE = first_that_holds(
    (f"{_OVERRIDDEN} and {_TRANSLATES}", "overridden: translate", "purple"),
    (_OVERRIDDEN, "overridden: direct", "light-purple"),
    (f"{_FROZEN} and {_TRANSLATES}", "frozen: translate", "green"),
    (_FROZEN, "frozen: direct", "blue"),
    (_TRANSLATES, "discovering: translate", "orange"),
    (route("round"), "discovering: direct", "yellow"),
)
WAITS_FOR = first_that_holds(
    (f"min by (language) (eroute_translator_up{{{CHOSEN}}}) == 0", "its translator", "red"),
    (f"{route('alarm')} == 1", "an admin: watch alarm", "red"),
    (f"{_FROZEN} and {route('watched')} == 0", "nothing", "green"),
    (f"{route('paused')} == 1", "room: live lane full", "red"),
    (f"{route('backlog', awaiting='label')} > 0", "labels", "orange"),
    (f"{route('backlog', awaiting='shadow')} > 0", "shadow work", "yellow"),
    (route("backlog"), "more texts", "blue"),
    # The backlog is left out of a scrape that the database did not answer.
    (route("round"), "the database", "red"),
)


def _against_threshold(title: str, note: str, gauge: str) -> timeseries.Panel:
    queries = {"{{language}}": f"exp({route(gauge)})", "threshold": f"exp(max({route('log_threshold')}))"}
    dashed = {
        "color": {"mode": "fixed", "fixedColor": "red"},
        "custom.lineStyle": {"fill": "dash", "dash": [10, 10]},
    }
    return (
        lines(title, note, queries, "short")
        .height(11)
        .scale_distribution(common.ScaleDistributionConfig().type(style.ScaleDistribution.LOG).log(10))
        .line_interpolation(style.LineInterpolation.STEP_AFTER)
        .override_by_name("threshold", properties(dashed))
    )


def build() -> Dashboard:
    columns = {
        "state": STATE,
        "waits for": WAITS_FOR,
        "round": Column(route("round")),
        "evidence": Column(f"exp({route('log_e')})", decimals=2),
        "fixes": Column(route("pairs", outcome="fix")),
        "regressions": Column(route("pairs", outcome="regression")),
        "concordant": Column(route("pairs", outcome="concordant")),
        "skips": Column(route("pairs", outcome="skip")),
        "gain": Column(route("gain", bound="estimate"), decimals=1, unit="percentunit"),
        "95% from": Column(route("gain", bound="low"), decimals=1, unit="percentunit"),
        "95% to": Column(route("gain", bound="high"), decimals=1, unit="percentunit"),
    }
    evidence = [
        _against_threshold(
            "Evidence for translate",
            "The route freezes as translate the first time that its e-value reaches the threshold.",
            "log_e",
        ),
        _against_threshold(
            "Evidence that direct is enough",
            "With early_stop on, the route freezes as direct when this reaches the threshold.",
            "log_e_direct",
        ),
        by_language(
            "Routes",
            "A fix is a text that only translate gets right, a regression one that only direct does. "
            "The gain is translate's accuracy minus direct's.",
            columns,
        ),
    ]
    backlog = {
        "{{language}}: label": route("backlog", awaiting="label"),
        "{{language}}: shadow": route("backlog", awaiting="shadow"),
    }
    progress = [
        timeline("State", "The state of the round, and the path served.", STATE.expr, STATE.names or {}),
        timeline("Waiting for", "What the round or its watch needs.", WAITS_FOR.expr, WAITS_FOR.names or {}),
        lines("Waiting pairs", "They need a label, or both paths' answers.", backlog, "short").min(0),
        lines(
            "Stalled for",
            "For how long pairs have waited with none counted.",
            {"{{language}}": route("stalled_seconds")},
            "s",
        ).min(0),
    ]
    return board("evidence", __doc__, {"Evidence": evidence, "Progress": progress})
