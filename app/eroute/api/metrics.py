"""Prometheus metrics. Only declared languages become labels; all others are `other`."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from eroute.errors import DatabaseUnavailable
from eroute.inference.batching import Batcher
from eroute.routing.service import Service
from eroute.routing.serving import Answer
from eroute.routing.views import route_views
from eroute.schemas import Fallback, FeedbackStatus, RouteView

_SECONDS = (0.001, 0.0025, 0.005, 0.0075, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

# Name, meaning, and any label beyond task and language.
_ROUTE_GAUGES = {
    "route_round": ("The number of the round being served", None),
    "route_log_e": ("Natural log of the evidence for translate", None),
    "route_log_e_direct": ("Natural log of the evidence that direct is enough", None),
    "route_log_threshold": ("Natural log of the threshold", None),
    "route_frozen": ("1 once the round is decided", None),
    "route_translates": ("1 while the translate path is served", None),
    "route_overridden": ("1 while an admin's override decides the path", None),
    "route_watched": ("1 while a watch is open", None),
    "route_alarm": ("1 if a watch crossed for the other path", None),
    "route_pairs": ("Rows of the evidence log", "outcome"),
    "route_gain": ("Translate's accuracy minus direct's, with its 95% interval", "bound"),
    "route_backlog": ("Pairs waiting in the open round or watch", "awaiting"),
    "route_paused": ("1 while the live lane is full", None),
    "route_stalled_seconds": ("For how long pairs have waited with none counted", None),
    "translator_up": ("0 while a translator that this replica needs is down", None),
}


def _route_values(view: RouteView, with_backlog: bool) -> Iterator[tuple[str, str | None, float]]:
    yield "route_round", None, view.round or 0
    yield "route_log_e", None, view.log_e
    yield "route_log_e_direct", None, view.log_e_direct
    yield "route_log_threshold", None, math.log(view.threshold)
    yield "route_frozen", None, view.state == "frozen"
    yield "route_translates", None, view.path == "translate"
    yield "route_overridden", None, view.override is not None
    yield "route_watched", None, bool(view.watch and view.watch.open)
    yield "route_alarm", None, view.alarm
    yield "route_pairs", "fix", view.fixes
    yield "route_pairs", "regression", view.regressions
    yield "route_pairs", "concordant", view.pairs - view.fixes - view.regressions
    yield "route_pairs", "skip", view.skips
    yield "translator_up", None, view.translator_error is None
    for bound, value in view.gain or ():
        yield "route_gain", bound, value
    if with_backlog:
        collecting = view.watch or view
        yield "route_backlog", "label", collecting.awaiting_labels
        yield "route_backlog", "shadow", collecting.awaiting_shadow
        yield "route_paused", None, collecting.paused
        yield "route_stalled_seconds", None, collecting.stalled_seconds


class _State(Collector):
    """Read at each scrape."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service = self._service
        gauges = {
            name: GaugeMetricFamily(
                f"eroute_{name}", meaning, labels=["task", "language", *filter(None, [more])]
            )
            for name, (meaning, more) in _ROUTE_GAUGES.items()
        }
        database_up = True
        for task, paths in service.paths.items():
            try:
                views = service.routes(task).routes if database_up else None
            except DatabaseUnavailable:
                views, database_up = None, False
            for view in views or route_views(service.book, task, paths.error, with_backlog=False):
                for name, more, value in _route_values(view, database_up) if view.round else ():
                    gauges[name].add_metric([task, view.language, *filter(None, [more])], value)
        yield from gauges.values()
        yield GaugeMetricFamily("eroute_database_up", "1 if the database answered this scrape", database_up)
        age = time.monotonic() - service.book.refreshed_at
        yield GaugeMetricFamily("eroute_snapshot_age_seconds", "Since the routes were last read", age)
        yield self._queues()

    def _queues(self) -> Metric:
        models = self._service.models
        kinds: dict[str, list[Batcher[Any, Any]]] = {
            "encode": [encoder.queue for encoder in models.encoders.values()],
            "translate": [slot.queue for slot in models.translators.slots.values()],
            "store": [self._service.intake.queue],
        }
        depth = GaugeMetricFamily("eroute_queue_depth", "Items waiting in this replica", labels=["queue"])
        for kind, queues in kinds.items():
            depth.add_metric([kind], sum(sum(queue.depth.values()) for queue in queues))
        return depth


class Metrics:
    def __init__(self, service: Service) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(_State(service))

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"eroute_{name}", meaning, labels, registry=registry)

        self._seconds = Histogram(
            "eroute_classify_seconds",
            "Time for a text, by stage: total, encode, translate, store",
            ["task", "language", "path", "stage"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._texts = counter("classified", "Texts answered", "task", "language", "path")
        self._fallbacks = counter(
            "fallbacks", "Direct answers on a translate route", "task", "language", "reason"
        )
        self._requests = counter("http_requests", "HTTP replies", "route", "status")
        self.feedback = counter("feedback", "Feedback, by what became of it", "status")
        # A series that first appears at 1 has no increase for an alert to see.
        for task, language in service.book.fingerprints:
            for reason in get_args(Fallback):
                self._fallbacks.labels(task, language, reason)
        for status in get_args(FeedbackStatus):
            self.feedback.labels(status)
        for route in ("/v1/classify", "/v1/classify/batch", "/v1/feedback"):
            for code in (500, 503):
                self._requests.labels(route, code)

    def count_request(self, route: str, status: int) -> None:
        self._requests.labels(route, status).inc()

    def observe(self, task: str, answers: Sequence[Answer]) -> None:
        for answer in answers:
            language = answer.language if answer.declared else "other"
            self._texts.labels(task, language, answer.path).inc()
            for stage, seconds in answer.seconds.items():
                self._seconds.labels(task, language, answer.path, stage).observe(seconds)
            if answer.fallback:
                self._fallbacks.labels(task, language, answer.fallback).inc()
