import asyncio
import time
from collections import Counter
from functools import partial

import pytest

from eroute.evidence import log
from eroute.evidence.answers import add_served
from eroute.evidence.sampling import toss
from eroute.evidence.verify import verify
from eroute.inference.translators.base import Translation, TranslatorOutage
from eroute.requests import Item, Options
from eroute.serving import recorder
from eroute.store.tables import pairs
from tests.support.fakes import fix, mixed, regression, right_on, text_for, truth_of
from tests.support.programs import eventually
from tests.support.rig import SIGNED, TASK, THREE_PATHS


@pytest.fixture
def make_desk(make_rig):
    return partial(make_rig, explore=True, trust_feedback=False, feedback_days=0.5)


def report_mistakes(rig, texts):
    answers = [rig.classify(text) for text in texts]
    rig.shadow()
    for text, answer in zip(texts, answers, strict=True):
        if answer.label != truth_of(text):
            rig.label(answer.feedback_id)
    return answers


def served_by(rig, path, make=fix, **options):
    """A text that the coin gives to that path, and its answer."""
    while (answer := rig.classify(text := make(), **options)).path != path and not answer.fallback:
        pass
    return text, answer


def test_mistakes_alone_decide_with_no_reviewer_once_feedback_days_have_passed(make_desk):
    rig = make_desk()
    answers = report_mistakes(rig, mixed(fix, 90))
    assert 25 < Counter(answer.path for answer in answers)["translate"] < 65
    view = rig.route()
    assert (view.pairs, view.awaiting_feedback, rig.review(), rig.stored_texts()) == (0, 90, [], [])
    assert "counts after 0.5 days" in view.waiting_for

    rig.age(days=0.6)
    view = rig.route()
    assert (view.path, view.reason, view.gain, view.skips) == ("translate", "evidence", None, 0)
    assert "about the tickets that get labels" in view.explanation
    assert verify(rig.record()).decisions == 1


def test_it_can_also_find_for_the_cheaper_path(make_desk):
    rig = make_desk()
    report_mistakes(rig, mixed(regression, 90))
    rig.age(days=1)
    assert (rig.route().path, rig.route().reason) == ("direct", "early_stop")
    assert {rig.classify(fix()).path for _ in range(10)} == {"direct"}


def test_a_retry_gets_the_same_path(make_desk):
    rig, texts = make_desk(), mixed(fix, 12)
    assert rig.classify_all(texts) == rig.classify_all(texts)


def test_a_label_counts_only_where_the_served_path_is_compared(make_desk):
    rig = make_desk(paths=THREE_PATHS)
    texts = mixed(partial(right_on, "wide"), 9)
    answers = rig.classify_all(texts)
    rig.shadow()
    for answer in answers:
        rig.label(answer.feedback_id)
    rig.age(days=1)
    served = Counter(answer.path for answer in answers)
    for one in rig.route().comparisons:
        assert one.pairs == served[one.cheaper] + served[one.dearer]


def test_a_label_after_feedback_days_changes_nothing(make_desk):
    rig = make_desk()
    [feedback_id] = rig.send(fix())
    rig.age(days=1)
    assert (rig.label(feedback_id).status, rig.route().pairs, rig.route().fixes) == ("dropped", 1, 0)


def test_pairs_whose_paths_differ_on_unsure_need_a_blind_label(make_desk):
    rig = make_desk()
    answer = rig.classify(text_for("login?", "billing"), min_score=0.8)
    rig.label(answer.feedback_id, answer.label)
    rig.shadow()
    assert rig.route().skips == 1
    rig.label(rig.review()[0].feedback_id)
    assert (rig.route().skips, rig.route().fixes) == (0, 1)


def test_such_pairs_still_count_only_where_the_served_path_is_compared(make_desk):
    rig = make_desk(paths=THREE_PATHS)
    texts = [f"login? | login? > billing {word}" for word in ("ab", "cd", "ef", "gh", "ij", "kl", "mn")]
    served = Counter(answer.path for answer in rig.classify_all(texts, min_score=0.8))
    rig.shadow()
    for item in rig.review():
        rig.label(item.feedback_id, "billing")
    for one in rig.route().comparisons:
        assert one.pairs == served[one.cheaper] + served[one.dearer]


def test_an_override_or_a_watch_tosses_no_coin(make_desk):
    rig = make_desk()
    rig.router.override("de", "direct", **SIGNED)
    assert {answer.path for answer in report_mistakes(rig, mixed(regression, 12))} == {"direct"}
    assert rig.route().awaiting_labels == 12
    rig.router.override("de", None, **SIGNED)
    rig.router.freeze(**SIGNED)
    rig.router.watch("de", **SIGNED)
    assert {answer.path for answer in report_mistakes(rig, mixed(regression, 12))} == {"direct"}
    assert rig.route().watch.awaiting_labels == 12


def test_a_fallback_is_a_loss_and_nothing_is_sampled_while_a_path_is_down(make_desk):
    rig = make_desk()

    def fail(texts):
        raise TranslatorOutage("It is down.")

    rig.translator.before_batch = fail
    _, fallen = served_by(rig, "translate")
    rig.label(fallen.feedback_id)
    assert {(one.path, one.feedback_id) for one in rig.classify_all(mixed(fix, 12))} == {("direct", None)}

    rig.translator.before_batch = lambda texts: None
    eventually(lambda: not rig.route().translator_error)
    rig.shadow()
    rig.age(days=1)
    assert (rig.route().skips, rig.route().fixes) == (1, 0)


def test_erasing_an_unlabelled_pair_is_a_loss_and_not_a_tie(make_desk):
    rig = make_desk()
    rig.classify(fix(), reference="ticket-1")
    rig.shadow()
    rig.router.erase(reference="ticket-1")
    rig.age(days=1)
    assert (rig.route().pairs, rig.route().skips) == (0, 1)


@pytest.mark.parametrize("room", [1000, 30])
def test_the_quicker_paths_texts_come_no_earlier_in_the_log(make_desk, monkeypatch, room):
    monkeypatch.setattr(log, "BACKLOG", room)
    rig, texts = make_desk(), mixed(fix, 60)
    rig.translator.before_batch = lambda texts: time.sleep(0.05)

    async def all_at_once():
        asked = [rig.router.answer([Item(text=text, language="de")], Options()) for text in texts]
        return [one.reply for [one] in await asyncio.gather(*asked)]

    replies = asyncio.run(all_at_once())
    stored = rig.execute(pairs.select().order_by(pairs.c.position))
    assert [row.text for row in stored] == texts[:room]
    assert [(row.shown, row.unanswered) for row in stored] == [(one.label, 0) for one in replies[:room]]
    assert not any(row.forfeit for row in stored)
    assert {(one.path, one.feedback_id) for one in replies[room:]} <= {("direct", None)}


def test_a_ticket_that_is_later_shown_another_paths_answer_is_a_loss(make_desk):
    rig = make_desk()
    text, answer = served_by(rig, "translate")
    rig.router.override("de", "direct", **SIGNED)
    rig.label(answer.feedback_id, rig.classify(text).label)
    rig.shadow()
    rig.age(days=1)
    assert (rig.route().skips, rig.route().regressions) == (1, 0)


@pytest.mark.parametrize("erased", [False, True])
def test_so_is_one_that_is_shown_it_while_the_database_is_away(make_desk, monkeypatch, erased):
    rig = make_desk()
    while (answer := rig.classify(text := fix(), reference=text)).path != "translate":
        pass
    monkeypatch.setattr(recorder.Recorder, "is_taking", False)
    assert rig.classify(text, reference=text).label != answer.label
    rig.shadow()
    rig.router.feedback(reference=text, label="billing")
    if erased:
        rig.router.erase(reference=text)
    rig.age(days=1)
    assert rig.route().skips == 1
    rig.router.freeze(**SIGNED)
    assert verify(rig.record()).decisions == 2


@pytest.mark.parametrize("shadowed_first", [False, True])
@pytest.mark.parametrize(("tested", "lost"), [("billing", 0), ("shipping", 1), ("billing?", 1)])
def test_a_served_answer_that_is_not_the_tested_one_is_a_loss(
    make_desk, monkeypatch, shadowed_first, tested, lost
):
    rig, held = make_desk(), []
    one = rig.table.routes[TASK]["de"].round
    # The cheaper path is unsure with the tested answer, or the pair would go to a reviewer.
    while toss(one, text := text_for("login" + "?" * tested.endswith("?"), "billing")) == 0:
        pass
    if shadowed_first:
        monkeypatch.setattr(recorder, "add_served", lambda _, served: held.extend(served))
    rig.classify(text, min_score=0.8)
    rig.translator.rewrite = lambda text: Translation(tested)
    rig.shadow()
    with rig.runtime.ledger.open(one.id) as evidence:
        add_served(evidence, held)
    rig.age(days=1)
    assert rig.route().skips == lost


@pytest.mark.parametrize(("left", "lost"), [((), 0), ((0,), 1), ((1,), 1)])
def test_a_ticket_is_a_loss_if_its_caller_left_on_any_try(make_desk, monkeypatch, left, lost):
    rig, text = make_desk(), fix()
    for attempt in range(2):
        monkeypatch.setattr(recorder, "add_served", (lambda *_: None) if attempt in left else add_served)
        rig.classify(text, reference="T-1")
    rig.shadow()
    rig.router.feedback(reference="T-1", label="billing")
    rig.age(days=1)
    assert (rig.route().skips, rig.route().fixes) == (lost, 1 - lost)


@pytest.mark.parametrize("together", [False, True])
def test_another_ticket_with_the_same_text_is_answered_alike_and_labels_nothing(make_desk, together):
    rig = make_desk()
    while toss(rig.table.routes[TASK]["de"].round, text := fix()) == 0:
        pass
    items = [{"text": text, "language": "de", "reference": one} for one in ("T-1", "T-2")]
    batches = [items] if together else [items[:1], items[1:]]
    first, second = (one for batch in batches for one in rig.router.classify_batch(batch))
    assert (first.path, bool(first.feedback_id)) == ("translate", True)
    assert (second.path, second.feedback_id) == ("translate", None)
    assert rig.router.feedback(reference="T-2", label="billing").status == "not_sampled"
    rig.shadow()
    rig.age(days=1)
    assert (rig.route().pairs, rig.route().fixes, rig.route().skips) == (1, 0, 0)


def test_a_retry_with_no_reference_does_not_stop_a_label_from_being_corrected(make_desk):
    rig, text = make_desk(), fix()
    feedback_id, _ = rig.send(text, text)
    for label in ("login", "billing"):
        rig.label(feedback_id, label)
    rig.age(days=1)
    assert (rig.route().fixes, rig.route().regressions) == (1, 0)


def test_an_upload_cannot_pick_which_ties_to_fill(make_desk):
    rig, text = make_desk(), fix()
    rig.send(text)
    assert rig.upload([text]).labelled_live == 0


@pytest.mark.parametrize("accepts", [False, True])
def test_with_nothing_read_max_pairs_decides_nothing(make_rig, make_desk, accepts):
    make_rig().earn_translate()
    rig = make_desk(max_pairs=60, alpha=1e-6)
    for answer in rig.classify_all(mixed(fix, 60)):
        if accepts:
            rig.label(answer.feedback_id, answer.label)
    rig.shadow()
    rig.age(days=1)
    assert (rig.route().reason, rig.route().path) == ("undecided", "translate")
