"""Tickets of several messages, whose agents see the latest answer and give one label."""

import time

import pytest
import sqlalchemy as sa

from eroute.errors import DatabaseUnavailable
from eroute.serving import recorder
from eroute.store.tables import showings
from tests.support.fakes import text_for
from tests.support.rig import SIGNED

FOLLOW_UP = "billing > billing any news on order {}"


def stored(rig):
    rig.runtime.showings.save()
    return rig.execute(sa.select(showings))


@pytest.mark.parametrize("by_id", [False, True], ids=["by reference", "by id"])
@pytest.mark.parametrize("first", [False, True], ids=["afterwards", "beforehand"])
@pytest.mark.parametrize("language", ["de", "en"], ids=["a template's repeat", "not sampled"])
def test_accepting_another_messages_answer_corrects_nothing(make_rig, by_id, first, language):
    rig = make_rig(trust_feedback=False)
    rig.classify(FOLLOW_UP.format(1), reference="other")
    messages = [(text_for("login", "billing"), "de"), (FOLLOW_UP.format(2), language)]
    answers = {text: rig.classify(text, tag, "T-2") for text, tag in messages[:: -1 if first else 1]}
    rig.shadow()
    about = {"feedback_id": answers[messages[0][0]].feedback_id} if by_id else {"reference": "T-2"}
    assert rig.router.feedback(label="billing", **about).status == "queued"
    assert (rig.route().fixes, rig.route().awaiting_labels) == (0, 1)


@pytest.mark.parametrize(("again", "decided"), [("{} 1", 1), ("{} 2", 0), (FOLLOW_UP.format(3), 0)])
def test_with_explore_a_ticket_of_several_messages_is_a_tie(make_rig, again, decided):
    rig, text = make_rig(trust_feedback=False, explore=True), text_for("login", "billing")
    for message in (f"{text} 1", again.format(text)):
        rig.classify(message, reference="T-1")
    rig.shadow()
    rig.router.feedback(reference="T-1", label="billing")
    rig.age(days=4)
    assert (rig.route().fixes, rig.route().skips) == (decided, 0)


@pytest.mark.parametrize(("later", "kept"), [("login", 1), ("billing", 0)])
def test_with_explore_an_earlier_label_does_not_outlive_its_correction(make_rig, later, kept):
    rig = make_rig(trust_feedback=False, explore=True)
    rig.classify(text_for("login", "billing"), reference="T-1")
    rig.shadow()
    rig.router.feedback(reference="T-1", label="login")
    rig.classify(FOLLOW_UP.format(1), "en", "T-1")
    rig.router.feedback(reference="T-1", label=later)
    rig.age(days=4)
    assert (rig.route().regressions, rig.route().fixes, rig.route().skips) == (kept, 0, 0)


def test_they_are_kept_only_while_needed_and_hold_neither_text_nor_reference(make_rig):
    rig = make_rig(trust_feedback=False, languages=["en", "de"])
    for reference in ("ticket-one", "ticket-two"):
        rig.classify(FOLLOW_UP.format(1), "en", reference)
    assert len(stored(rig)) == 2 and not {"ticket", "news"} & set(str(stored(rig)).replace("-", " ").split())
    rig.router.erase(reference="ticket-one")
    assert len(stored(rig)) == 1
    rig.runtime.showings.expire(time.time() + 31 * 86400)
    assert stored(rig) == []


def test_an_answer_given_while_the_route_was_frozen_is_known_to_the_next_round(make_rig):
    rig = make_rig(trust_feedback=False)
    rig.router.freeze(**SIGNED)
    rig.classify(FOLLOW_UP.format(1), reference="T-1")
    rig.router.reopen("de", **SIGNED)
    rig.classify(text_for("login", "billing"), reference="T-1")
    rig.shadow()
    rig.router.feedback(reference="T-1", label="billing")
    assert (rig.route().fixes, rig.route().awaiting_labels) == (0, 1)


def test_a_tickets_answers_outlast_their_retention_until_its_round_closes(make_rig):
    rig = make_rig(trust_feedback=False)
    rig.classify(text_for("login", "billing"), reference="T-1")
    rig.classify(FOLLOW_UP.format(1), "en", "T-1")
    rig.shadow()
    assert len(stored(rig)) == 2
    rig.runtime.showings.expire(time.time() + 31 * 86400)
    rig.router.feedback(reference="T-1", label="billing")
    assert rig.route().fixes == 0
    rig.router.freeze(**SIGNED)
    rig.runtime.showings.expire(time.time() + 33 * 86400)
    assert stored(rig) == []


@pytest.mark.parametrize("earlier", [{"trust_feedback": True}, {"paths": ["direct"]}, {}], ids=str)
@pytest.mark.parametrize(
    ("was", "now"), [("billing", {}), ("Billing", {}), ("bills", {"formerly": ["bills"]}), ("bills", {})]
)
def test_an_answer_given_under_an_earlier_config_is_known(make_rig, earlier, was, now):
    before = make_rig(labels=[was, "login"], **{"trust_feedback": False} | earlier)
    assert before.classify(f"{was} > {was} first", reference="T-1").label == was
    stored(before)
    rig = make_rig(labels={"billing": now, "login": {}}, trust_feedback=False)
    rig.classify(text_for("login", "billing"), reference="T-1")
    rig.shadow()
    rig.router.feedback(reference="T-1", label="billing")
    assert (rig.route().fixes, rig.route().awaiting_labels) == (0, 1)


@pytest.mark.parametrize("trusted", [False, True])
def test_of_identical_tickets_only_the_first_to_be_labelled_has_a_say(make_rig, trusted):
    rig, text = make_rig(trust_feedback=trusted), text_for("login", "billing")
    shared = [rig.classify(text, reference=one).feedback_id for one in ("T-1", "T-2")]
    rig.shadow()
    rig.router.feedback(reference="T-2", label="login")
    for about in ({"reference": "T-1"}, {"feedback_id": shared[0]}):
        assert "first label stands" in rig.router.feedback(label="billing", **about).detail
    assert rig.route().fixes == 0
    assert rig.router.feedback(reference="T-2", label="billing").counted
    assert rig.route().fixes == 1


def test_a_retry_does_not_stop_a_ticket_from_taking_back_its_correction(make_rig):
    rig, text = make_rig(trust_feedback=False), text_for("login", "billing")
    first, _ = (rig.classify(text, reference="T-1") for _ in range(2))
    rig.shadow()
    assert rig.label(first.feedback_id).counted
    rig.label(first.feedback_id, "login")
    assert rig.route().fixes == 0


@pytest.mark.parametrize("said", [{"label": "billing"}, {"none_fits": True}], ids=str)
def test_a_tickets_label_is_not_taken_for_that_of_each_of_its_messages(make_rig, said):
    rig = make_rig(trust_feedback=False)
    for text in (text_for("shipping", "shipping"), text_for("login", "billing")):
        rig.classify(text, reference="T-1")
    rig.shadow()
    assert "several messages" in rig.router.feedback(reference="T-1", **said).detail
    assert (rig.route().fixes, rig.route().awaiting_labels) == (0, 1)


def test_no_feedback_id_goes_with_an_answer_that_could_not_be_stored(make_rig, monkeypatch):
    def fail(_, served):
        if served:
            raise DatabaseUnavailable("It is down.")

    rig = make_rig(trust_feedback=False)
    monkeypatch.setattr(recorder, "add_served", fail)
    assert rig.classify(text_for("login", "billing")).feedback_id is None


def test_an_agent_does_not_overrule_a_reviewer(make_rig):
    rig = make_rig(trust_feedback=False)
    rig.classify(text_for("login", "billing"), reference="T-1")
    rig.shadow()
    rig.label(rig.review()[0].feedback_id, "login")
    assert rig.router.feedback(reference="T-1", label="billing").status == "not_needed"
    assert (rig.route().fixes, rig.route().regressions) == (0, 1)
