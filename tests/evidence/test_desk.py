import pytest
import sqlalchemy as sa

from eroute.errors import InvalidInput
from eroute.evidence.verify import verify
from eroute.files.labelled import read_examples
from eroute.files.writer import write_table
from eroute.reports.desk import KeptLabel
from eroute.store.tables import desk_labels, pairs
from tests.support.fakes import agreeing, fix, mixed
from tests.support.rig import SIGNED


def tell(rig, text, label="billing", language="de", **more):
    return rig.router.feedback(text=text, label=label, language=language, **more)


def kept(rig):
    return [(one.text, one.label, one.blind) for one in rig.router.kept_labels()]


def test_feedback_with_a_text_gives_an_agreement_rate_and_never_a_pair(rig):
    text = agreeing()
    assert [tell(rig, one).agrees for one in (text, text, fix())] == [True, True, False]
    tell(rig, agreeing(), "login", "German")
    tell(rig, agreeing(), language="en")
    assert not rig.router.feedback(text=fix(), language="de", none_fits=True).agrees
    agreement = rig.route().agreement
    assert (agreement.labelled, agreement.agreed, rig.route("en").agreement.rate) == (4, 1, 1)
    assert {label: one.rate for label, one in agreement.labels.items()} == {"billing": 0.5, "login": 0}
    where = {"task": "support", "language": "de", "label": "billing"}
    assert rig.router.metrics.get_sample_value("eroute_desk_labelled", where) == 2
    assert not rig.execute(sa.select(pairs)) and rig.route("sw").agreement is None
    assert set(rig.execute(sa.select(desk_labels.c.text))) == {(None,)} and not kept(rig)


def test_it_is_compared_with_what_a_frozen_route_serves_and_can_be_corrected(make_rig):
    rig, text = make_rig(keep_labelled=True).earn_translate(), fix()
    assert not tell(rig, text, "login").agrees
    result = tell(rig, text)
    assert (result.agrees, result.kept, result.status) == (True, True, "not_sampled")
    assert (rig.route().agreement.labelled, kept(rig)) == (1, [(text, "billing", True)])
    with pytest.raises(InvalidInput, match="no label 'biling'"):
        tell(rig, fix(), "biling")


def test_only_a_reviewers_label_is_blind_and_the_queues_picks_are_no_evidence_again(make_rig, tmp_path):
    rig = make_rig(keep_labelled=True, trust_feedback=False)
    corrected, reviewed, unsampled = fix(), fix(), fix()
    rig.label(rig.send(corrected, reviewed)[0])
    rig.label(rig.review()[0].feedback_id)
    tell(rig, reviewed, "login")
    tell(rig, unsampled)
    assert set(kept(rig)) == {
        (corrected, "billing", False),
        (reviewed, "billing", True),
        (unsampled, "billing", False),
    }
    rig.router.freeze(**SIGNED)
    rig.router.reopen("de", **SIGNED)
    for name in ("kept.csv", "kept.jsonl"):
        write_table(tmp_path / name, KeptLabel._fields, rig.router.kept_labels())
        assert len(read_examples(tmp_path / name).examples) == 3
        [report] = rig.router.upload(tmp_path / name).languages
        assert (report.accepted, report.not_blind, report.from_review_queue, report.trained_on) == (
            0,
            2,
            1,
            0,
        )


def test_trusted_feedback_that_carried_its_text_is_evidence_even_if_it_was_reviewed_too(make_rig, tmp_path):
    rig = make_rig(keep_labelled=True)
    both, carried, queued = mixed(fix, 3)
    rig.send(both, queued)
    tell(rig, both)
    tell(rig, carried)
    for item in rig.review():
        rig.label(item.feedback_id)
    rig.router.reopen("de", **SIGNED)
    write_table(tmp_path / "kept.csv", KeptLabel._fields, rig.router.kept_labels())
    [report] = rig.router.upload(tmp_path / "kept.csv").languages
    assert (report.accepted, report.from_review_queue) == (2, 1)


def test_erase_reaches_kept_texts_by_reference_text_and_pair(make_rig, tmp_path):
    rig = make_rig(keep_labelled=True)
    first, second, sampled, other = (f"{fix()} secret" for _ in range(4))
    tell(rig, first, reference="t-1", subject="Private")
    tell(rig, second)
    tell(rig, other.replace("secret", ""))
    rig.label(rig.classify(sampled, reference="t-3").feedback_id)
    assert len(kept(rig)) == 4
    assert rig.router.erase(reference="t-1").erased == rig.router.erase(text=second.upper()).erased == 1
    rig.router.erase(reference="t-3")
    assert len(kept(rig)) == rig.route().agreement.labelled == 1
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("*.db*"))
    assert b"secret" not in stored and b"Private" not in stored
    verify(rig.record())


def test_retention_applies_as_it_is_now_and_to_a_task_that_is_gone(make_rig):
    rig = make_rig(keep_labelled=True)
    tell(rig, fix())
    rig.execute(desk_labels.update().values(arrived_at=desk_labels.c.arrived_at - 2 * 86400))
    rig.runtime.upkeep.turn()
    stricter = make_rig(retention_days=1)
    assert (len(kept(rig)), kept(stricter)) == (1, [])
    stricter.runtime.upkeep.turn()
    assert not rig.execute(sa.select(desk_labels))
    tell(rig, fix())
    rig.execute(desk_labels.update().values(task="gone", expires_at=0))
    rig.runtime.upkeep.turn()
    assert not rig.execute(sa.select(desk_labels))


def test_a_renamed_label_is_still_understood(make_rig):
    tell(make_rig(labels=["invoices", "login"], keep_labelled=True), fix(), "invoices")
    rig = make_rig(labels=[{"billing": {"formerly": "invoices"}}, "login", "shipping"], keep_labelled=True)
    assert rig.label(rig.send(fix())[0], "Invoices").counted
    assert rig.upload([fix()], label="invoices").accepted == 1
    assert (rig.route().fixes, {label for _, label, _ in kept(rig)}) == (2, {"billing"})
    with pytest.raises(InvalidInput, match="would mean both"):
        make_rig(labels=[{"billing": {"formerly": "login"}}, "login"])
