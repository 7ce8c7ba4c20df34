import math

import pytest

from eroute.errors import Conflict, InvalidInput, NotFound, Unavailable
from eroute.files.labelled import Example
from eroute.inference.translators.base import Translation, TranslatorOutage
from eroute.routing import lanes
from eroute.routing.feedback import Verdict
from tests.support.fakes import agreeing, both_wrong, fix, regression, text_for
from tests.support.programs import eventually
from tests.support.rig import TASK


def test_eleven_straight_fixes_freeze_translate(rig):
    ids = rig.send(*(fix() for _ in range(12)))
    for feedback_id in ids[:10]:
        assert rig.label(feedback_id).counted
    assert (rig.route().state, math.exp(rig.route().log_e)) == (
        "discovering",
        pytest.approx(186.09, abs=0.01),
    )
    assert rig.classify(fix()).path == "direct"

    assert rig.label(ids[10]).frozen
    answer = rig.classify(fix())
    assert (answer.label, answer.path, answer.state, answer.feedback_id) == (
        "billing",
        "translate",
        "frozen",
        None,
    )
    assert (rig.route().crossed_at, rig.route().reason) == (11, "evidence")
    assert rig.label(ids[11]).status == "round_frozen"
    assert rig.stored_texts() == []


def test_agreement_counts_without_a_label(rig):
    [feedback_id] = rig.send(agreeing())
    assert rig.route().pairs == 1
    assert rig.label(feedback_id, "login").status == "not_needed"


def test_later_labels_wait_behind_the_front_pair_and_stay_hidden(rig):
    front, *behind = rig.send(regression(), fix(), fix())
    assert [rig.label(one).status for one in behind] == ["queued", "queued"]
    view = rig.route()
    assert (view.pairs, view.fixes, view.log_e, view.awaiting_labels) == (0, 0, pytest.approx(0), 1)
    assert "1 label from the review queue" in view.waiting_for

    rig.label(front)
    assert [row["outcome"] for row in rig.record()["rounds"][0]["log"]] == ["regression", "fix", "fix"]


def test_labelling_only_mistakes_freezes_nothing(rig):
    texts = [make() for _ in range(30) for make in (fix, regression)]
    for feedback_id in rig.send(*texts)[::2]:
        rig.label(feedback_id)
    assert (rig.route().state, rig.route().fixes) == ("discovering", 1)


def test_a_label_can_come_before_the_translation(rig):
    feedback_id = rig.classify(fix()).feedback_id
    assert rig.label(feedback_id).status == "queued"
    rig.shadow()
    assert rig.route().fixes == 1


def test_a_label_can_be_corrected_until_it_has_counted(rig):
    front, second = rig.send(both_wrong(), fix())
    rig.label(second, "login")
    rig.label(second, " BILLING ")
    rig.label(front, kind="none_fits")
    assert (rig.route().pairs, rig.route().fixes, rig.route().regressions) == (2, 1, 0)

    assert rig.label(second).counted
    assert rig.label(second, kind="skip").status == "not_needed"
    with pytest.raises(Conflict):
        rig.label(second, "login")
    assert rig.route().pairs == 2


def test_bad_feedback_is_refused(rig):
    [feedback_id] = rig.send(fix())
    with pytest.raises(InvalidInput, match="Did you mean 'billing'"):
        rig.label(feedback_id, "biling")
    with pytest.raises(NotFound):
        rig.label("f_unknown")
    assert rig.route().awaiting_labels == 1


def test_a_skip_is_held_against_both_paths_for_good(rig):
    skipped, *ids = rig.send(*(fix() for _ in range(16)))
    rig.label(skipped, kind="skip")
    assert rig.label(skipped).status == "dropped"
    for feedback_id in ids:
        rig.label(feedback_id)
    view = rig.route()
    assert (view.skips, view.regressions, view.crossed_at) == (1, 0, 15)


def test_a_text_counts_once_whatever_its_case_spacing_and_digits(rig):
    text = fix()
    ids = rig.send(f"{text} 12", f" {text.upper()}   3456", text.replace(" ", "  "))
    assert len(set(ids)) == 1
    rig.label(ids[0])
    assert rig.send(text) == ids[:1]
    assert rig.route().pairs == 1


def test_a_batch_takes_its_positions_in_hash_order(make_rig):
    texts = [fix() for _ in range(12)]
    rig = make_rig()
    rig.classify_all(texts, "de")
    rig.classify_all(texts[::-1], "sw")
    rig.shadow("de"), rig.shadow("sw")
    queues = [[item.text for item in rig.service.review(TASK, 20, language=one)] for one in ("de", "sw")]
    assert queues[0] == queues[1] != texts


def test_feedback_by_reference(rig):
    rig.classify(fix(), reference="ticket-7")
    rig.shadow()
    give = rig.service.give_feedback
    assert give(Verdict("label", "billing"), reference="ticket-8").status == "not_sampled"
    assert give(Verdict("label", "billing"), reference="ticket-7").counted


def test_a_retry_can_add_the_reference(rig):
    text = fix()
    rig.send(text)
    rig.classify(text, reference="ticket-7")
    assert rig.service.give_feedback(Verdict("label", "billing"), reference="ticket-7").counted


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
    with pytest.raises(Unavailable):
        rig.shadow()
    view = rig.route()
    assert (view.pairs, view.awaiting_shadow, view.translator_error) == (0, 1, "The quota is used up.")

    rig.translator.before_batch = lambda texts: None
    rig.service.start()
    eventually(lambda: rig.route().fixes == 1)
    assert rig.route().translator_error is None


def test_shadowing_pauses_while_the_lane_is_full(rig, monkeypatch):
    monkeypatch.setattr(lanes, "LIVE_BACKLOG", 3)
    texts = [fix() for _ in range(4)]
    ids = rig.send(*texts)
    assert [one is not None for one in ids] == [True, True, True, False]
    assert rig.send(texts[0]) == ids[:1]
    rig.label(ids[0])
    assert rig.send(texts[3]) != [None]


def test_an_overdue_front_pair_becomes_a_skip_and_drops_those_behind(rig):
    again = fix()
    _, behind = rig.send(regression(), again)
    rig.label(behind)
    rig.age(days=29)
    rig.service.expire()
    assert rig.route().awaiting_labels == 1

    rig.age(days=2)
    rig.service.expire()
    assert (rig.route().skips, rig.route().pairs, rig.stored_texts()) == (1, 0, [])
    assert rig.label(behind).status == "dropped"
    assert rig.label(*rig.send(again)).counted


def test_an_overdue_pair_that_was_never_translated_is_not_charged(rig):
    rig.classify(fix())
    rig.age(days=31)
    rig.service.expire()
    assert (rig.route().skips, rig.route().awaiting_shadow, rig.stored_texts()) == (0, 0, [])


def test_retention_reaches_rounds_that_no_config_serves(make_rig):
    make_rig(retention_days=5).send(fix())
    rig = make_rig(seed=1)
    rig.age(days=6)
    rig.service.expire()
    assert rig.stored_texts() == []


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


def test_a_skip_does_not_undo_a_queued_label(rig):
    front, second = rig.send(fix(), fix())
    rig.label(second)
    rig.label(second, kind="skip")
    rig.label(front)
    assert (rig.route().fixes, rig.route().skips) == (2, 0)


def test_feedback_by_reference_never_relabels_an_example(rig):
    text = fix()
    rig.service.add_examples(TASK, [Example(text, "de", "billing")])
    assert rig.classify(text, reference="ticket-7").feedback_id is None
    assert rig.service.give_feedback(Verdict("label", "login"), reference="ticket-7").status == "not_sampled"
    rig.shadow()
    assert rig.route().fixes == 1


def test_a_reference_reaches_the_rounds_that_have_the_label(make_rig):
    old, new = make_rig(labels=["billing", "login"]), make_rig()
    text = text_for("login", "shipping")
    for rig in (old, new):
        rig.classify(text, reference="ticket-7")
    new.shadow()
    assert new.service.give_feedback(Verdict("label", "shipping"), reference="ticket-7").counted
