import asyncio
import threading

import pytest

from eroute.errors import Unavailable
from eroute.evidence import log
from eroute.inference.translators.base import Translation, TranslatorOutage
from eroute.requests import Item, Options
from tests.support.fakes import agreeing, fix, mixed, regression, text_for
from tests.support.programs import eventually
from tests.support.rig import SIGNED


def test_a_text_counts_once_whatever_its_case_spacing_and_digits(rig):
    text = fix()
    first, *repeats = rig.send(text, f" {text.upper()}   3456", text.replace(" ", "  "))
    rig.label(first)
    assert (repeats, rig.send(text), rig.route().pairs) == ([None, None], [first], 1)


def test_a_slow_text_keeps_its_place_even_if_its_caller_gives_up(rig):
    slow, quick, reached, gate = fix(), fix(), threading.Event(), threading.Event()
    rig.router.override("de", "translate", **SIGNED)
    rig.router.load_models()
    rig.translator.before_batch = lambda texts: (reached.set(), gate.wait())

    async def give_up():
        asked = asyncio.ensure_future(rig.router.answer([Item(text=slow, language="de")], Options()))
        await asyncio.to_thread(reached.wait, 30)
        asked.cancel()

    asyncio.run(give_up())
    gate.set()
    rig.send(quick)
    assert [item.text for item in rig.review()] == [slow, quick]


@pytest.mark.parametrize(("served", "kept"), [("direct", 0), ("translate", 1)])
def test_a_refused_request_is_withdrawn_unless_its_text_may_be_the_cause(rig, served, kept):
    def fail(texts):
        raise OSError

    rig.router.override("de", served, **SIGNED)
    rig.router.load_models()
    rig.translator.rewrite = lambda text: Translation(problem="untranslatable")
    rig.engine.before_batch = fail
    with pytest.raises(Unavailable):
        rig.classify(fix())
    assert len(rig.stored_texts()) == kept


def test_a_fault_that_may_pass_is_not_taken_for_the_paths_answer(rig):
    text = regression()

    def fail(texts):
        if text in texts:
            raise TranslatorOutage("It timed out.")

    rig.translator.before_batch = fail
    rig.upload([text, fix()])
    assert (rig.route().skips, rig.route().pairs, rig.review()) == (1, 1, [])


def test_a_batch_takes_its_positions_in_hash_order(rig):
    texts = [fix() for _ in range(12)]
    rig.classify_all(texts, "de")
    rig.classify_all(texts[::-1], "sw")
    rig.shadow("de"), rig.shadow("sw")
    queues = [[item.text for item in rig.review(language=one)] for one in ("de", "sw")]
    assert queues[0] == queues[1] != texts
    assert [texts[event["sent"] - 1] for event in rig.record()["rounds"][0]["log"]] == queues[0]


def test_an_untranslatable_text_counts_as_directs_answer(rig):
    rig.translator.rewrite = lambda text: Translation(problem="untranslatable")
    rig.send(fix())
    assert (rig.route().pairs, rig.route().fixes, rig.route().awaiting_labels) == (1, 0, 0)


def test_a_text_missing_from_a_table_adds_nothing_and_may_come_again(rig):
    text, translate = fix(), rig.translator.rewrite
    rig.translator.rewrite = lambda text: Translation(problem="missing")
    [first] = rig.send(text)
    assert (rig.route().pairs, rig.route().missing_translations, rig.stored_texts()) == (0, 1, [])

    rig.translator.rewrite = translate
    [second] = rig.send(text)
    assert (rig.label(first).status, rig.label(second).status) == ("dropped", "counted")
    assert rig.route().missing_translations == 0


def test_an_outage_counts_as_nothing_and_is_retried(rig):
    def fail(texts):
        raise TranslatorOutage("The quota is used up.")

    rig.translator.before_batch = fail
    rig.label(rig.classify(fix()).feedback_id)
    for _ in range(5):
        with pytest.raises(Unavailable):
            rig.shadow()
    view = rig.route()
    assert (view.pairs, view.awaiting_shadow, view.translator_error) == (0, 1, "The quota is used up.")

    rig.translator.before_batch = lambda texts: None
    rig.runtime.start()
    eventually(lambda: rig.route().fixes == 1)
    assert rig.route().translator_error is None


def test_sampling_pauses_while_too_many_pairs_wait(rig, monkeypatch):
    monkeypatch.setattr(log, "BACKLOG", 3)
    texts = [fix() for _ in range(4)]
    ids = rig.send(*texts)
    assert ([one is not None for one in ids], rig.route().paused) == ([True, True, True, False], True)
    assert rig.send(texts[0]) == ids[:1]
    rig.label(ids[1])
    assert (rig.route().paused, rig.send(texts[3]) != [None]) == (False, True)


def test_after_a_flood_of_junk_the_route_says_how_to_start_afresh(rig):
    rig.classify_all([fix() for _ in range(1000)])
    rig.shadow()
    assert (
        rig.classify(fix()).feedback_id,
        "reopen the route to start afresh" in rig.route().waiting_for,
    ) == (None, True)
    rig.router.reopen("de", **SIGNED)
    assert (rig.stored_texts(), rig.route().paused) == ([], False)
    assert rig.classify(fix()).feedback_id


def test_shadow_rate_thins_traffic_the_same_way_on_a_retry(make_rig):
    rig = make_rig(shadow_rate=0.25)
    texts = [f"login > billing {a}{b}" for a in "abcdefghijklmnopqrst" for b in "abcdefghij"]
    ids = [answer.feedback_id for answer in rig.classify_all(texts)]
    assert 30 < sum(map(bool, ids)) < 70
    assert [answer.feedback_id for answer in rig.classify_all(texts)] == ids


def test_training_texts_and_wordless_texts_are_never_evidence(make_rig):
    trained = text_for("login", "billing")
    labels = {"billing": {"examples": [{"text": trained, "language": "en"}]}, "login": {}, "shipping": {}}
    rig = make_rig(labels=labels)
    assert rig.send(trained.upper(), "???", "#48213", "🙂") == [None] * 4
    assert (rig.upload([trained]).trained_on, rig.route().pairs, rig.translator.seen) == (1, 0, [])


def test_at_max_pairs_sampling_stops_and_the_round_waits_for_labels_that_could_matter(make_rig):
    rig = make_rig(max_pairs=12)
    *ids, extra = rig.send(*mixed(fix, 13))
    assert (extra, rig.route().state, rig.route().paused) == (None, "discovering", True)
    for feedback_id in ids:
        rig.label(feedback_id)
    assert rig.route().path == "translate"


def test_at_max_pairs_labels_that_could_not_matter_are_not_waited_for(make_rig):
    rig = make_rig(max_pairs=30).earn_translate()
    rig.router.reopen("de", **SIGNED)
    rig.send(*mixed(regression, 5), *mixed(agreeing, 25))
    assert (rig.route().path, rig.route().reason, rig.stored_texts()) == ("direct", "max_pairs", [])


def test_if_the_labels_can_no_longer_be_had_it_ends_undecided_and_keeps_its_path(make_rig):
    rig = make_rig(max_pairs=30).earn_translate()
    rig.router.reopen("de", **SIGNED)
    rig.send(*mixed(regression, 15), *mixed(agreeing, 15))
    assert rig.route().state == "discovering"
    rig.age(days=31)
    view = rig.route()
    assert (view.state, view.reason, view.path, view.backed_by_evidence) == (
        "frozen",
        "undecided",
        "translate",
        False,
    )
    assert "15 more whose outcome is unknown" in view.explanation
