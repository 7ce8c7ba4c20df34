"""Plain sentences about a route."""

import math

from eroute.config.tasks import Task
from eroute.schemas import Evidence, RouteView
from eroute.stats.decision import DIRECT_SLACK


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def e_value(log_e: float) -> str:
    if -4 < log_e < 13:
        return f"{math.exp(log_e):,.{0 if log_e > 3 else 2}f}"
    exponent = math.floor(log_e / math.log(10))
    return f"{math.exp(log_e - exponent * math.log(10)):.1f}e{exponent}"


def guarantee(task: Task) -> str:
    return (
        f"Over one round of every language, the chance that any is frozen as translate without gaining more "
        f"than {100 * task.min_gain:g} points of accuracy is at most {task.alpha:g}. This assumes distinct, "
        "independent texts like those that will be served, and true labels. It does not cover overrides."
    )


def why_it_stands(view: RouteView, min_gain: float) -> str:
    if view.state == "english":
        return "English is always answered directly."
    if view.state == "no_translator":
        return "Direct, because none of the task's translators covers this language."
    sentences = [_from_evidence(view, min_gain)]
    if override := view.override:
        sentences.insert(
            0,
            f"Set to {override.path} by {override.who}, not backed by evidence: {override.why.rstrip('.')}.",
        )
    elif view.inherited:
        sentences.append(
            f"Until it is decided, it keeps the {view.path} path, inherited from the round before."
        )
    if view.alarm:
        sentences.append("Alarm: a watch has found for the other path. Reopen or override the route.")
    return " ".join(sentences)


def _from_evidence(view: RouteView, min_gain: float) -> str:
    score = f"{count(view.fixes, 'fix', 'fixes')} and {count(view.regressions, 'regression')}"
    score += f" in {count(view.pairs, 'pair')}"
    if view.reason == "evidence":
        return f"Translation wins: the evidence passed {view.threshold:g} with {score}."
    if view.reason == "early_stop":
        bar = 100 * (min_gain + DIRECT_SLACK)
        return f"Direct is enough: {score} show that translation gains less than {bar:g} points."
    if view.reason == "max_pairs":
        return f"Direct, because {score} reached max_pairs without showing that translation wins."
    if view.reason == "admin":
        return f"Direct, because discovery was ended with {score}, before a decision."
    if not view.pairs:
        return "Undecided: no pair has counted yet."
    evidence = f"{e_value(view.log_e)} for translate and {e_value(view.log_e_direct)} for direct"
    return f"Undecided: {score} give evidence of {evidence}, and it takes {view.threshold:g}."


def what_it_waits_for(view: RouteView) -> str | None:
    if view.translator_error:
        return f"The translator. {view.translator_error}"
    if view.state == "discovering":
        return _needs(view)
    if view.watch and view.watch.open:
        return f"For its watch: {_needs(view.watch)}"
    return None


def _needs(evidence: Evidence) -> str:
    if evidence.awaiting_labels:
        needs = f"{count(evidence.awaiting_labels, 'label')} from the review queue."
    elif evidence.awaiting_shadow:
        needs = f"Both paths' answers on {count(evidence.awaiting_shadow, 'text')}."
    else:
        needs = "More traffic, or an upload of labelled texts."
    if evidence.paused:
        needs += " The live lane is full, so new requests are not shadowed."
    if evidence.missing_translations:
        needs += f" The table has no translation for {count(evidence.missing_translations, 'text')}."
    return needs
