import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from eroute.routing import admin, feedback, verification
from eroute.routing.feedback import Verdict
from eroute.store.tables import metadata, pairs
from tests.support.fakes import agreeing, fix, regression
from tests.support.rig import SIGNED, TASK


def erase(rig, reference=None, text=None):
    return feedback.erase(rig.service.database, reference=reference, text=text, task=None)


def test_the_queue_is_oldest_first_and_does_not_say_which_path_said_what(rig):
    ids = rig.send(fix(), agreeing(), regression(), fix())
    rig.label(ids[3])
    items = rig.service.review(TASK, 10)
    assert [item.feedback_id for item in items] == [ids[0], ids[2]]
    assert items[0].candidates == items[1].candidates == ["billing", "login"]


def test_reviewers_at_once_get_different_items(rig):
    ids = rig.send(*(fix() for _ in range(12)))
    with ThreadPoolExecutor(4) as pool:
        handed = [
            item.feedback_id
            for items in pool.map(lambda _: rig.service.review(TASK, 3), range(4))
            for item in items
        ]
    assert sorted(handed) == sorted(ids)


def test_a_reviewer_keeps_their_items_and_an_abandoned_one_comes_back(rig):
    rig.send(fix())
    held = rig.service.review(TASK, 5, "first")
    assert (rig.service.review(TASK, 5, "first"), rig.service.review(TASK, 5, "second")) == (held, [])
    rig.execute(pairs.update().values(claimed_until=pairs.c.claimed_until - feedback.CLAIM_SECONDS))
    assert rig.service.review(TASK, 5, "second") == held


@pytest.mark.parametrize("translated", [True, False])
def test_an_erased_waiting_pair_is_a_skip(rig, translated):
    feedback_id = rig.classify(fix(), reference="ticket-1").feedback_id
    if translated:
        rig.shadow()
    assert dict(erase(rig, reference="ticket-1")) == {"erased": 1, "were_waiting": 1}
    assert (rig.route().skips, rig.stored_texts(), rig.label(feedback_id).status) == (1, [], "dropped")
    assert rig.service.give_feedback(Verdict("skip"), reference="ticket-1").status == "not_sampled"
    assert verification.verify(rig.record()).pairs == 1


def test_erasure_by_text_reaches_every_round_and_cannot_be_relabelled(make_rig):
    text = fix()
    old, new = make_rig(), make_rig(seed=1)
    old.send(text)
    front, second = new.send(regression(), text)
    assert erase(new, text=text.upper()).erased == 2
    assert new.label(second).status == "dropped"
    new.label(front)
    assert (new.route().fixes, new.route().skips, new.stored_texts()) == (0, 1, [])


def test_erasing_a_counted_pair_leaves_the_evidence_whole(rig):
    feedback_id = rig.classify(fix(), reference="ticket-1").feedback_id
    rig.shadow()
    rig.label(feedback_id)
    assert dict(erase(rig, reference="ticket-1")) == {"erased": 1, "were_waiting": 0}
    assert (rig.route().fixes, verification.verify(rig.record()).pairs) == (1, 1)


def everything_stored(rig):
    tables = repr([rig.execute(sa.select(table)) for table in metadata.tables.values()]).encode()
    return tables + b"".join(path.read_bytes() for path in rig.environment.home.glob("eroute.db*"))


def test_no_trace_of_a_text_is_left_after_erasure_counting_or_a_freeze(make_rig):
    """Many texts of mixed lengths, because SQLite leaves copies behind when it moves rows between pages."""
    rig, generator = make_rig(early_stop=False, alpha=1e-9), random.Random(0)

    def some(word, count):
        makers = generator.choices([fix, regression, agreeing], k=count)
        return [f"{make()} {f'{word} ' * generator.choice([2, 3, 5, 9, 30, 900])}" for make in makers]

    for _ in range(3):
        ids = [
            one.feedback_id for _ in range(8) for one in rig.classify_all(some("tallied", 15), reference="a")
        ]
        rig.classify_all(some("forgotten", 40), reference="ticket-1")
        rig.upload(some("tallied", 300))
        assert b"forgotten forgotten" in everything_stored(rig)
        erase(rig, reference="ticket-1")
        assert b"forgotten" not in everything_stored(rig)
        for feedback_id in generator.sample(ids, len(ids)):
            rig.label(feedback_id)
        assert b"tallied" not in everything_stored(rig)
    rig.classify_all(some("frozen", 100), reference="ticket-2")
    rig.shadow()
    admin.freeze(rig.book, TASK, None, **SIGNED)
    assert b"frozen" not in everything_stored(rig)
    assert b"ticket-" not in everything_stored(rig)


def test_a_second_ticket_with_the_same_text_can_erase_it(rig):
    text = fix()
    for reference in ("first", "second", "second"):
        rig.classify(text, reference=reference)
    assert len(rig.execute(sa.select(pairs))) == 2
    assert (erase(rig, reference="second").erased, rig.stored_texts()) == (1, [])
    assert rig.execute(sa.select(pairs.c.reference)) == [(None,)]
